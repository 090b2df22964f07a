if(TARGET filldown_ixion)
  filldown_test(ixion)
  target_link_libraries(test_ixion PRIVATE filldown_ixion)
endif()
