if(TARGET filldown_workbook)
  filldown_test(model)
  target_link_libraries(test_model PRIVATE filldown::workbook)
endif()
