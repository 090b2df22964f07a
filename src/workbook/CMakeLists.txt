# The workbook host. It sees the core's public API only; src/formats adds its sources here.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(filldown_workbook ${sources})
add_library(filldown::workbook ALIAS filldown_workbook)
target_include_directories(filldown_workbook PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(filldown_workbook PUBLIC filldown PRIVATE PkgConfig::core_packages
  Threads::Threads)
