if(NOT TARGET filldown_workbook)
  return()
endif()

add_library(filldown_fuzz_targets STATIC cache.cpp files.cpp formulas.cpp host.cpp number_format.cpp)
target_link_libraries(filldown_fuzz_targets
  PUBLIC filldown_test_support PRIVATE filldown::workbook PkgConfig::file_packages)

add_executable(test_fuzz replay_test.cpp)
target_link_libraries(test_fuzz PRIVATE filldown_fuzz_targets GTest::gtest_main)
target_compile_definitions(test_fuzz PRIVATE FILLDOWN_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
add_test(NAME fuzz COMMAND test_fuzz --gtest_brief=1)
set_tests_properties(fuzz PROPERTIES TIMEOUT 1200)

if(FILLDOWN_FUZZ)
  foreach(target IN ITEMS cache criteria formula number_format ods xlsx)
    add_executable(fuzz_${target} entry.cpp)
    target_compile_definitions(fuzz_${target} PRIVATE FILLDOWN_FUZZ_TARGET=${target})
    target_link_libraries(fuzz_${target} PRIVATE filldown_fuzz_targets)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
