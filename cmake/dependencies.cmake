# Each library is an installed copy where there is one, and otherwise a pinned release.
include(FetchContent)

# kriga_fetch(NAME REPOSITORY TAG [arguments of FetchContent_Declare...])
macro(kriga_fetch name repository tag)
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} SYSTEM ${ARGN})
  FetchContent_MakeAvailable(${name})
endmacro()

# kriga_require(NAME REPOSITORY TAG [arguments of find_package...])
# FetchContent's own FIND_PACKAGE_ARGS would set TBB_DIR, on seeing which oneTBB builds nothing.
macro(kriga_require name repository tag)
  find_package(${name} ${ARGN} QUIET GLOBAL)
  if(NOT ${name}_FOUND)
    kriga_fetch(${name} ${repository} ${tag} GIT_SHALLOW ON)
  endif()
endmacro()

# kriga_find(NAME HEADER LIBRARY...) makes NAME::NAME of an installed library that has no CMake
# package on some distributions.
function(kriga_find name header)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  find_library(${name}_LIBRARY NAMES ${ARGN} NAMES_PER_DIR)
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(${name}::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(${name}::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY})
    target_include_directories(${name}::${name} INTERFACE ${${name}_INCLUDE_DIR})
  endif()
endfunction()

# A fetched library's target may lack the prefix that an installed one's has.
function(kriga_alias name)
  if(NOT TARGET ${name}::${name})
    add_library(${name}::${name} ALIAS ${name})
  endif()
endfunction()

# What fetched libraries build: themselves alone. These are plain variables, so that they reach
# no project that includes this one.
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
foreach(switch BUILD_TESTING EIGEN_BUILD_DOC HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_TESTS
        HWY_ENABLE_INSTALL TBB_TEST TBB_STRICT TBBMALLOC_BUILD NANOFLANN_BUILD_EXAMPLES
        NANOFLANN_BUILD_TESTS INSTALL_GTEST UTF8PROC_INSTALL EXPAT_BUILD_DOCS EXPAT_BUILD_EXAMPLES
        EXPAT_BUILD_TESTS EXPAT_BUILD_TOOLS EXPAT_ENABLE_INSTALL EXPAT_SHARED_LIBS)
  set(${switch} OFF)
endforeach()
set(EIGEN_BUILD_CMAKE_PACKAGE ON)

# No one request is met by both Eigen 3.4.0 and its successor, 5.
kriga_require(Eigen3 https://gitlab.com/libeigen/eigen.git 3.4.1 NO_MODULE)
if(NOT Eigen3_FOUND)
  set(Eigen3_VERSION 3.4.1)
elseif(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Eigen ${Eigen3_VERSION} is too old; -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON fetches 3.4")
endif()
kriga_require(hwy https://github.com/google/highway.git 1.0.7 1.0.3)
kriga_alias(hwy)
kriga_require(TBB https://github.com/uxlfoundation/oneTBB.git v2021.12.0 2021.6)
kriga_require(fmt https://github.com/fmtlib/fmt.git 9.1.0 9)
kriga_require(nlohmann_json https://github.com/nlohmann/json.git v3.11.3 3.11)
kriga_require(nanoflann https://github.com/jlblancoc/nanoflann.git v1.4.3)
kriga_require(CLI11 https://github.com/CLIUtils/CLI11.git v2.1.2 2.1)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)

kriga_find(utf8proc utf8proc.h utf8proc)
if(NOT TARGET utf8proc::utf8proc)
  kriga_fetch(utf8proc https://github.com/JuliaStrings/utf8proc.git v2.8.0 GIT_SHALLOW ON)
  kriga_alias(utf8proc)
endif()

kriga_find(expat expat.h expat)
if(NOT TARGET expat::expat)
  kriga_fetch(expat https://github.com/libexpat/libexpat.git R_2_7_3 GIT_SHALLOW ON SOURCE_SUBDIR expat)
  kriga_alias(expat)
endif()

# zlib's minizip, or minizip-ng in its stead. The first has no CMake project.
kriga_find(minizip unzip.h minizip)
if(NOT TARGET minizip::minizip)
  kriga_fetch(minizip https://github.com/madler/zlib.git v1.3.1 GIT_SHALLOW ON SOURCE_SUBDIR contrib/minizip)
  enable_language(C)
  block()
    set(folder ${minizip_SOURCE_DIR}/contrib/minizip)
    add_library(minizip STATIC ${folder}/ioapi.c ${folder}/unzip.c ${folder}/zip.c)
    target_include_directories(minizip SYSTEM INTERFACE ${folder})
  endblock()
  kriga_alias(minizip)
  target_link_libraries(minizip PUBLIC ZLIB::ZLIB)
endif()

# A shared libtiff brings in a library for each codec, and an archive can be kept from them.
kriga_find(tiff tiffio.h libtiff.a tiff)
if(NOT TARGET tiff::tiff)
  block()
    foreach(switch BUILD_SHARED_LIBS tiff-tools tiff-tests tiff-contrib tiff-docs tiff-install cxx
            zlib libdeflate pixarlog jpeg old-jpeg jpeg12 jbig lerc lzma zstd webp)
      set(${switch} OFF)
    endforeach()
    kriga_fetch(tiff https://gitlab.com/libtiff/libtiff.git v4.6.0 GIT_SHALLOW ON)
  endblock()
  kriga_alias(tiff)
elseif(tiff_LIBRARY MATCHES "\\.a$")
  target_sources(tiff::tiff INTERFACE ${CMAKE_CURRENT_LIST_DIR}/tiff_without_codecs.cpp)
endif()

# stb and RapidCheck have no releases, and a shallow clone cannot reach a commit.
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
add_library(stb::stb INTERFACE IMPORTED GLOBAL)
if(STB_INCLUDE_DIR)
  target_include_directories(stb::stb INTERFACE ${STB_INCLUDE_DIR})
else()
  kriga_fetch(stb https://github.com/nothings/stb.git 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55)
  target_include_directories(stb::stb INTERFACE ${stb_SOURCE_DIR})
endif()

if(KRIGA_TESTS)
  kriga_require(GTest https://github.com/google/googletest.git v1.14.0 CONFIG)
  kriga_fetch(rapidcheck https://github.com/emil-e/rapidcheck.git
              ff6af6fc683159deb51c543b065eba14dfcf329b FIND_PACKAGE_ARGS GLOBAL)
endif()
