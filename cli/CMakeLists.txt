add_executable(kriga_cli)
kriga_add_folders(kriga_cli ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(kriga_cli PROPERTIES OUTPUT_NAME kriga)
target_link_libraries(kriga_cli PRIVATE kriga_raster kriga_start CLI11::CLI11)
# CLI11 takes long to optimise, and runs for a millisecond.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
