if(FILLDOWN_BUILD_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR})
  # The wheel is built with the user's compiler cache, which the tests' XDG_CACHE_HOME would hide.
  set(environment ${test_environment} PYTHONPATH=${PROJECT_BINARY_DIR}/python
                  FILLDOWN_USER_CACHE=$ENV{XDG_CACHE_HOME})
  set_tests_properties(python PROPERTIES TIMEOUT 1200 COST 500 ENVIRONMENT "${environment}")
endif()
