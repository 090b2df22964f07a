# Filldown inside Ixion, a spreadsheet engine that is not ours.

pkg_check_modules(ixion IMPORTED_TARGET GLOBAL libixion-0.17)
if(NOT ixion_FOUND)
  return()
endif()

add_library(filldown_ixion STATIC adapter.cpp sheet.cpp tokens.cpp values.cpp)
target_include_directories(filldown_ixion PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(filldown_ixion PUBLIC filldown::filldown PkgConfig::ixion)

add_executable(filldown-bench-ixion main.cpp)
target_link_libraries(filldown-bench-ixion PRIVATE filldown_ixion fmt::fmt)
