# A user's project: one program against the installed library.
cmake_minimum_required(VERSION 3.25)
project(kriga_user LANGUAGES CXX)

find_package(kriga 0.1 REQUIRED)
add_executable(program ${SOURCE})
target_link_libraries(program PRIVATE kriga::kriga)
