add_executable(kriga_tests)
kriga_add_folders(kriga_tests numeric data kernel solver learn model assess automatic invert design table)
target_include_directories(kriga_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kriga_tests PRIVATE kriga_files hwy::hwy TBB::tbb GTest::gmock_main
                                          rapidcheck)
add_test(NAME kriga_tests COMMAND kriga_tests)
