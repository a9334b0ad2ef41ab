# Every source and linker flag that is one operating system's.
add_library(kriga_platform INTERFACE)  # For the library.
add_library(kriga_allocation INTERFACE)  # For it and the Python module, which make large arrays.
add_library(kriga_start INTERFACE)  # For the command.

if(NOT KRIGA_LINUX)
  target_sources(kriga_platform INTERFACE posix/platform.cpp)
  return()
endif()

target_sources(kriga_platform INTERFACE linux/platform.cpp linux/control_groups.cpp)
# Keeps the library on its own copies of Eigen's templates, where a program has others for its -march.
target_link_options(kriga_platform INTERFACE LINKER:-Bsymbolic-functions)
target_sources(kriga_allocation INTERFACE linux/large_pages.cpp)
target_link_options(kriga_allocation INTERFACE LINKER:--wrap=malloc)
target_sources(kriga_start INTERFACE linux/one_core_at_start.cpp)
