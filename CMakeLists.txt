cmake_minimum_required(VERSION 3.25)
project(kriga VERSION 0.1.0 DESCRIPTION "Gaussian-process regression" LANGUAGES CXX)

option(KRIGA_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/dependencies.cmake)
include(cmake/blas.cmake)

add_subdirectory(src)
if(KRIGA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
