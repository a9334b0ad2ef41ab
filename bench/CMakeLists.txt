# Built only when it is asked for by name, as `make bench` does.
add_executable(kriga_survey EXCLUDE_FROM_ALL survey.cpp)
target_link_libraries(kriga_survey PRIVATE kriga_files)
