# Checks against the public files in $FILLDOWN_REFERENCE_DIR. They skip without it.
if(FILLDOWN_BUILD_PROGRAMS)
  filldown_python_test(reference)
  set_property(TEST reference_python APPEND PROPERTY ENVIRONMENT
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endif()
