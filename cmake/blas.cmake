find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import scipy_openblas32 as b; print(b.get_lib_dir(), end='')"
  OUTPUT_VARIABLE openblas_directory COMMAND_ERROR_IS_FATAL ANY)
add_library(kriga_blas INTERFACE)
target_link_libraries(kriga_blas INTERFACE ${openblas_directory}/libscipy_openblas.so)
target_compile_definitions(kriga_blas INTERFACE KRIGA_BLAS_PREFIX=scipy_ KRIGA_OPENBLAS)
