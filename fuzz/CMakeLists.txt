# The `fuzz` preset builds everything with Clang, coverage and sanitizers; fuzz/run runs these.
foreach(name formula table model)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE kriga_internal)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_formula PRIVATE kriga)
target_link_libraries(fuzz_model PRIVATE kriga)
target_link_libraries(fuzz_table PRIVATE kriga_files minizip::minizip)
