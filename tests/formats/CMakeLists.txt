if(FILLDOWN_BUILD_PROGRAMS)
  filldown_python_test(formats)
  set_property(TEST formats_python APPEND PROPERTY ENVIRONMENT
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endif()
