filldown_test(functions)

# The tables are compiled in, so that the test runs from any folder.
file(GLOB tables CONFIGURE_DEPENDS tables/*.txt)
add_custom_command(OUTPUT embedded_tables.cpp
  COMMAND ${CMAKE_COMMAND} "-Dtables=${tables}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_tables.cmake
  DEPENDS ${tables} embed_tables.cmake
  VERBATIM)
target_sources(test_functions PRIVATE embedded_tables.cpp)
target_include_directories(test_functions PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
