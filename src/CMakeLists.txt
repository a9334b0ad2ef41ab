add_library(kriga SHARED)
add_library(kriga::kriga ALIAS kriga)

# One unity group a folder: Eigen's headers cost more to compile and lint than any one source.
function(kriga_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${KRIGA_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    cmake_path(GET folder FILENAME group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    # Highway compiles these once an instruction set, by having each include itself.
    list(FILTER sources INCLUDE REGEX "_simd\\.cpp$")
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endforeach()
endfunction()

add_subdirectory(platform)
kriga_add_folders(kriga numeric data kernel kernel/families card solver solver/dense solver/weight_space
                        solver/state_space solver/vecchia solver/mixed likelihood inference learn model assess
                        store automatic invert design api)

# GCC interleaves independent chains of SIMD steps only when asked to.
file(GLOB_RECURSE tile_sources CONFIGURE_DEPENDS kernel/*_simd.cpp)
set_source_files_properties(${tile_sources} PROPERTIES COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")

# Highway's instruction sets up to AVX-512 and NEON; it numbers later ones lower. Those of x86 add
# nothing for doubles, and SVE's vectors have no size, so that they cannot be kept in arrays.
add_library(kriga_simd INTERFACE)
target_link_libraries(kriga_simd INTERFACE hwy::hwy)
target_compile_definitions(kriga_simd INTERFACE "HWY_DISABLED_TARGETS=((HWY_ARCH_X86?HWY_AVX3:HWY_NEON)-1)")

# What code that reaches past the public headers needs.
add_library(kriga_internal INTERFACE)
target_include_directories(kriga_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kriga_internal INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(kriga_internal INTERFACE -Wall -Wextra -Wpedantic -Wshadow)
if(Eigen3_VERSION VERSION_GREATER_EQUAL 5)
  target_compile_options(kriga_internal INTERFACE "SHELL:-include \"${PROJECT_SOURCE_DIR}/cmake/eigen_5.hpp\"")
endif()

target_include_directories(kriga PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(kriga PUBLIC cxx_std_20)
# Matrices cross the library's boundary, so both sides must allocate alike whatever their -march.
target_compile_definitions(kriga PUBLIC EIGEN_MAX_ALIGN_BYTES=64
                                 PRIVATE KRIGA_VERSION="${PROJECT_VERSION}")
target_compile_options(kriga PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
target_link_libraries(kriga PUBLIC Eigen3::Eigen
                            PRIVATE kriga_internal kriga_platform kriga_allocation kriga_blas kriga_simd
                                    nanoflann::nanoflann TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS})
# The CUDA module is looked for beside the library.
set_target_properties(kriga PROPERTIES BUILD_RPATH $ORIGIN)

# Users' files in and pages out: for the command, not for every program that links the library.
add_library(kriga_files STATIC)
kriga_add_folders(kriga_files workbook cell table roles report)
target_link_libraries(kriga_files PUBLIC kriga kriga_internal ZLIB::ZLIB Iconv::Iconv
                                  PRIVATE expat::expat minizip::minizip stb::stb utf8proc::utf8proc)

# Maps in and out, which only the command needs.
add_library(kriga_raster OBJECT)
kriga_add_folders(kriga_raster raster)
target_link_libraries(kriga_raster PUBLIC kriga_files PRIVATE tiff::tiff)
