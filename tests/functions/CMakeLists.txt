filldown_test(functions)

# The tables are compiled in, so that the test runs from any folder.
file(GLOB tables CONFIGURE_DEPENDS tables/*.txt)
add_custom_command(OUTPUT embedded_tables.cpp
  COMMAND ${CMAKE_COMMAND} "-Dtables=${tables}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_tables.cmake
  DEPENDS ${tables} embed_tables.cmake
  VERBATIM)
target_sources(test_functions PRIVATE embedded_tables.cpp)
target_include_directories(test_functions PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

# Most of the time goes to building kernels, so two processes share the tests.
add_test(NAME functions_2 COMMAND test_functions --gtest_brief=1)
set_tests_properties(functions functions_2 PROPERTIES TIMEOUT 2400 COST 1000 ENVIRONMENT
  "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;GTEST_TOTAL_SHARDS=2")
set_property(TEST functions APPEND PROPERTY ENVIRONMENT GTEST_SHARD_INDEX=0)
set_property(TEST functions_2 APPEND PROPERTY ENVIRONMENT GTEST_SHARD_INDEX=1)

filldown_test_on_oclgrind(functions --gtest_filter=Seeded*)
