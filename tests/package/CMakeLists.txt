# A user's project: one program against the installed library.
cmake_minimum_required(VERSION 3.25)
project(kriga_user LANGUAGES CXX)

set(WANTED 0.2 CACHE STRING "The version that the program was written for")
find_package(kriga ${WANTED} REQUIRED)
add_executable(program ${SOURCE})
target_link_libraries(program PRIVATE kriga::kriga)
