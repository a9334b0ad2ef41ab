# Each library is an installed copy where there is one, and otherwise a pinned release.
include(FetchContent)

# kriga_require(NAME REPOSITORY TAG [arguments of find_package...])
# FetchContent's own FIND_PACKAGE_ARGS would set TBB_DIR, on seeing which oneTBB builds nothing.
macro(kriga_require name repository tag)
  find_package(${name} ${ARGN} QUIET GLOBAL)
  if(NOT ${name}_FOUND)
    FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

# Highway's own name for its target lacks the prefix that its installed package has.
function(kriga_alias alias target)
  if(NOT TARGET ${alias})
    add_library(${alias} ALIAS ${target})
  endif()
endfunction()

# What fetched libraries build: themselves alone. These are plain variables, so that they reach
# no project that includes this one.
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
foreach(switch BUILD_TESTING EIGEN_BUILD_DOC HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_TESTS
        HWY_ENABLE_INSTALL TBB_TEST TBB_STRICT TBBMALLOC_BUILD NANOFLANN_BUILD_EXAMPLES
        NANOFLANN_BUILD_TESTS INSTALL_GTEST)
  set(${switch} OFF)
endforeach()
set(EIGEN_BUILD_CMAKE_PACKAGE ON)

kriga_require(Eigen3 https://gitlab.com/libeigen/eigen.git 3.4.1 3.4 NO_MODULE)
kriga_require(hwy https://github.com/google/highway.git 1.0.7 1.0.3)
kriga_alias(hwy::hwy hwy)
kriga_require(TBB https://github.com/uxlfoundation/oneTBB.git v2021.12.0 2021.6)
kriga_require(fmt https://github.com/fmtlib/fmt.git 9.1.0 9)
kriga_require(nlohmann_json https://github.com/nlohmann/json.git v3.11.3 3.11)
kriga_require(nanoflann https://github.com/jlblancoc/nanoflann.git v1.4.3)
kriga_require(CLI11 https://github.com/CLIUtils/CLI11.git v2.1.2 2.1)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(EXPAT REQUIRED)

# zlib's minizip has no CMake package.
find_path(MINIZIP_INCLUDE_DIR unzip.h PATH_SUFFIXES minizip REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)
add_library(minizip::minizip INTERFACE IMPORTED GLOBAL)
target_include_directories(minizip::minizip INTERFACE ${MINIZIP_INCLUDE_DIR})
target_link_libraries(minizip::minizip INTERFACE ${MINIZIP_LIBRARY} ZLIB::ZLIB)

# stb has neither releases nor a CMake package.
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
add_library(stb::stb INTERFACE IMPORTED GLOBAL)
if(STB_INCLUDE_DIR)
  target_include_directories(stb::stb INTERFACE ${STB_INCLUDE_DIR})
else()
  FetchContent_Declare(stb GIT_REPOSITORY https://github.com/nothings/stb.git
                       GIT_TAG 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55)
  FetchContent_MakeAvailable(stb)
  target_include_directories(stb::stb INTERFACE ${stb_SOURCE_DIR})
endif()

# Debian's utf8proc has no CMake package. Its static library leaves a wheel nothing to bundle.
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc)
add_library(utf8proc::utf8proc INTERFACE IMPORTED GLOBAL)
if(UTF8PROC_INCLUDE_DIR AND UTF8PROC_LIBRARY)
  target_include_directories(utf8proc::utf8proc INTERFACE ${UTF8PROC_INCLUDE_DIR})
  target_link_libraries(utf8proc::utf8proc INTERFACE ${UTF8PROC_LIBRARY})
else()
  set(UTF8PROC_INSTALL OFF)
  FetchContent_Declare(utf8proc GIT_REPOSITORY https://github.com/JuliaStrings/utf8proc.git
                       GIT_TAG v2.8.0 GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(utf8proc)
  target_link_libraries(utf8proc::utf8proc INTERFACE utf8proc)
endif()

# Likewise libtiff's, once it is kept from the codecs that are other libraries.
find_path(TIFF_INCLUDE_DIR tiffio.h)
find_library(TIFF_LIBRARY NAMES libtiff.a tiff)
add_library(libtiff::libtiff INTERFACE IMPORTED GLOBAL)
if(TIFF_INCLUDE_DIR AND TIFF_LIBRARY)
  target_include_directories(libtiff::libtiff INTERFACE ${TIFF_INCLUDE_DIR})
  target_link_libraries(libtiff::libtiff INTERFACE ${TIFF_LIBRARY})
  if(TIFF_LIBRARY MATCHES "\\.a$")
    target_sources(libtiff::libtiff INTERFACE ${CMAKE_CURRENT_LIST_DIR}/tiff_without_codecs.cpp)
  endif()
else()
  block()
    foreach(switch BUILD_SHARED_LIBS tiff-tools tiff-tests tiff-contrib tiff-docs tiff-install cxx
            zlib libdeflate pixarlog jpeg old-jpeg jpeg12 jbig lerc lzma zstd webp)
      set(${switch} OFF)
    endforeach()
    FetchContent_Declare(tiff GIT_REPOSITORY https://gitlab.com/libtiff/libtiff.git
                         GIT_TAG v4.6.0 GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(tiff)
  endblock()
  target_link_libraries(libtiff::libtiff INTERFACE tiff)
endif()

if(KRIGA_TESTS)
  kriga_require(GTest https://github.com/google/googletest.git v1.14.0 CONFIG)
  # RapidCheck has no releases either, and a shallow clone cannot reach a commit.
  FetchContent_Declare(rapidcheck GIT_REPOSITORY https://github.com/emil-e/rapidcheck.git
                       GIT_TAG ff6af6fc683159deb51c543b065eba14dfcf329b SYSTEM
                       FIND_PACKAGE_ARGS GLOBAL)
  FetchContent_MakeAvailable(rapidcheck)
endif()
