# The `fuzz` preset builds everything with Clang, coverage and sanitizers; fuzz/run runs these.
foreach(name formula table model)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE kriga_internal)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_formula PRIVATE kriga)
target_link_libraries(fuzz_model PRIVATE kriga)

# The table reader needs nothing of the engine.
file(GLOB table_sources CONFIGURE_DEPENDS ../src/table/*.cpp ../src/data/time.cpp
     ../src/numeric/memory.cpp)
target_sources(fuzz_table PRIVATE ${table_sources})
set_target_properties(fuzz_table PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(fuzz_table PRIVATE ../include)
target_link_libraries(fuzz_table PRIVATE Eigen3::Eigen ZLIB::ZLIB Iconv::Iconv utf8proc::utf8proc)
