# libkriga_cuda.so, which the library loads at run time from beside itself.
set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "Later cards compile the last")
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

add_library(kriga_cuda MODULE card.cpp kernels.cu)
set_target_properties(kriga_cuda PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static
                                            LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:kriga>
                                            INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(kriga_cuda PRIVATE ../include ../src)
target_compile_definitions(kriga_cuda PRIVATE KRIGA_VERSION="${PROJECT_VERSION}")
target_compile_options(kriga_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>
                                          $<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>)
target_link_libraries(kriga_cuda PRIVATE CUDA::cublas CUDA::cusolver)
