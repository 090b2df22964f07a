if(TARGET filldown_workbook)
  filldown_test(workbook)
  target_link_libraries(test_workbook PRIVATE filldown::workbook)
endif()
