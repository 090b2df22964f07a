if(TARGET filldown_workbook)
  filldown_test(analysis)
  target_link_libraries(test_analysis PRIVATE filldown::workbook)
endif()
