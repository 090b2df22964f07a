if(FILLDOWN_BUILD_PROGRAMS)
  filldown_python_test(cli)
  set_property(TEST cli_python APPEND PROPERTY ENVIRONMENT
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endif()
