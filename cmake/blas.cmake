# The target kriga_blas: BLAS and LAPACK by their Fortran names, behind KRIGA_BLAS_PREFIX.
#
# Distributions' OpenBLAS falls back to its slowest code on processors newer than itself, so the
# current build in the scipy-openblas32 wheel is preferred, and is bundled with the library.
#
# OpenBLAS does not tell the size of its work buffers. The wheel's build has small ones; a system's
# are taken to have the default size on x86-64.
set(KRIGA_BLAS auto CACHE STRING "bundled, system (see BLA_VENDOR), or auto for the first found")
set_property(CACHE KRIGA_BLAS PROPERTY STRINGS auto bundled system)
add_library(kriga_blas INTERFACE)

if(CMAKE_CROSSCOMPILING)  # This machine's Python has the wheel of the wrong processor.
  set(wheel_folder ${CMAKE_SYSROOT}/opt/scipy-openblas32)
endif()
set(bundle_status 1)
if(Python_FOUND AND NOT KRIGA_BLAS STREQUAL "system")
  execute_process(
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/bundle_openblas.py ${PROJECT_BINARY_DIR}/blas
            ${wheel_folder}
    RESULT_VARIABLE bundle_status ERROR_VARIABLE bundle_error)
endif()

if(bundle_status EQUAL 0)
  set(KRIGA_BUNDLED_BLAS ${PROJECT_BINARY_DIR}/blas)
  target_link_libraries(kriga_blas INTERFACE ${KRIGA_BUNDLED_BLAS}/libkriga_openblas.so)
  target_compile_definitions(kriga_blas INTERFACE KRIGA_BLAS_PREFIX=scipy_ KRIGA_OPENBLAS
                                                  KRIGA_OPENBLAS_BUFFER_MIB=32)
  if(CMAKE_SYSROOT)  # The linker looks for a library's run path inside it.
    add_link_options(LINKER:-rpath-link,${KRIGA_BUNDLED_BLAS})
  endif()
  return()
elseif(KRIGA_BLAS STREQUAL "bundled")
  message(FATAL_ERROR "KRIGA_BLAS=bundled needs Python with scipy-openblas32. ${bundle_error}")
elseif(KRIGA_BLAS STREQUAL "auto")
  message(WARNING "Python has no scipy-openblas32, so the system's BLAS is used, which may be "
                  "several times slower. Set KRIGA_BLAS=system if that is what you want.")
endif()

find_package(LAPACK REQUIRED)
target_link_libraries(kriga_blas INTERFACE LAPACK::LAPACK)
target_compile_definitions(kriga_blas INTERFACE KRIGA_BLAS_PREFIX=)

include(CheckFunctionExists)
block()
  set(CMAKE_REQUIRED_LIBRARIES LAPACK::LAPACK)
  check_function_exists(openblas_set_num_threads KRIGA_SYSTEM_OPENBLAS)
endblock()
if(KRIGA_SYSTEM_OPENBLAS)
  target_compile_definitions(kriga_blas INTERFACE KRIGA_OPENBLAS KRIGA_OPENBLAS_BUFFER_MIB=128)
endif()
