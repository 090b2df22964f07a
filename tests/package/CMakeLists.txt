if(PROJECT_IS_TOP_LEVEL AND FILLDOWN_INSTALL AND FILLDOWN_STATIC_AND_SHARED AND FILLDOWN_BUILD_PROGRAMS)
  filldown_python_test(package)
  # It builds the library again, and so should start first.
  set_tests_properties(package_python PROPERTIES COST 1000)
endif()
