if(TARGET filldown_workbook)
  filldown_test(formats)
  target_link_libraries(test_formats PRIVATE filldown::workbook PkgConfig::file_packages)
endif()

if(FILLDOWN_BUILD_PROGRAMS)
  filldown_python_test(formats)
  set_property(TEST formats_python APPEND PROPERTY ENVIRONMENT
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endif()
