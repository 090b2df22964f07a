# The workbook host. It sees the core's public API only; src/formats adds its sources here.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(filldown_workbook OBJECT ${sources})
target_include_directories(filldown_workbook PRIVATE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(filldown_workbook PRIVATE PkgConfig::core_packages Threads::Threads)

# It has no C API, so its binary interface is that of one minor release.
filldown_library(filldown_workbook filldown::workbook ${minor_release})
foreach(kind IN LISTS kinds)
  target_sources(filldown_workbook_${kind} PRIVATE $<TARGET_OBJECTS:filldown_workbook>)
  target_link_libraries(filldown_workbook_${kind} PUBLIC filldown_${kind})
  set_target_properties(filldown_workbook_${kind} PROPERTIES INSTALL_RPATH $ORIGIN)
endforeach()
