add_executable(kriga_tests)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  target_compile_definitions(kriga_tests PRIVATE KRIGA_EMULATED)
endif()
kriga_add_folders(kriga_tests numeric data kernel card solver learn model assess automatic invert design table)
if(KRIGA_LINUX)
  kriga_add_folders(kriga_tests platform)
endif()
target_include_directories(kriga_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kriga_tests PRIVATE kriga_files kriga_simd TBB::tbb GTest::gmock_main
                                          rapidcheck)
add_test(NAME kriga_tests COMMAND kriga_tests)

add_library(kriga_stand_in MODULE card/module/stand_in.cpp)
set_target_properties(kriga_stand_in PROPERTIES OUTPUT_NAME kriga_cuda
                                                LIBRARY_OUTPUT_DIRECTORY stand_in)
target_include_directories(kriga_stand_in PRIVATE . ../include)
target_link_libraries(kriga_stand_in PRIVATE kriga_internal Eigen3::Eigen)
