if(NOT TARGET filldown_tables)
  return()
endif()

add_library(filldown_fuzz_targets STATIC
  cache.cpp edits.cpp files.cpp formulas.cpp host.cpp number_format.cpp patterns.cpp tallies.cpp
  tokens.cpp)
target_link_libraries(filldown_fuzz_targets
  PUBLIC filldown_test_support filldown::workbook PRIVATE filldown_tables PkgConfig::file_packages)
target_compile_definitions(filldown_fuzz_targets
  INTERFACE FILLDOWN_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")

foreach(name IN ITEMS replay out_of_memory)
  add_executable(test_${name} ${name}_test.cpp)
  target_link_libraries(test_${name} PRIVATE filldown_fuzz_targets GTest::gtest_main)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
endforeach()

if(FILLDOWN_FUZZ)
  foreach(target IN ITEMS cache criteria distribution edit formula icu_pattern number_format ods
                          scenarios tally tokens xlsx)
    add_executable(fuzz_${target} entry.cpp)
    target_compile_definitions(fuzz_${target} PRIVATE FILLDOWN_FUZZ_TARGET=${target})
    target_link_libraries(fuzz_${target} PRIVATE filldown_fuzz_targets)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
