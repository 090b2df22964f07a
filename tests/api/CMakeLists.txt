# These see only the public headers, and link the shared libraries if those are built.
set(kind static)
if(TARGET filldown_shared)
  set(kind shared)
endif()

add_executable(test_c_api c_api_test.c)
set_target_properties(test_c_api PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(test_c_api PRIVATE filldown_${kind})
add_test(NAME c_api COMMAND test_c_api)
set(tests c_api)

if(TARGET filldown_workbook)
  add_executable(test_cpp_api cpp_api_test.cpp)
  target_link_libraries(test_cpp_api PRIVATE filldown_workbook_${kind} GTest::gtest_main)
  add_test(NAME cpp_api COMMAND test_cpp_api --gtest_brief=1)
  list(APPEND tests cpp_api)
endif()

set_tests_properties(${tests} PROPERTIES TIMEOUT 1200
  ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
