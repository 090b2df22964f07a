# Simulation and goal seek, on compiled models.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(filldown_workbook PRIVATE ${sources})
target_include_directories(filldown_workbook SYSTEM PRIVATE ${FILLDOWN_BOOST_INCLUDE_DIR})
set_source_files_properties(${sources} TARGET_DIRECTORY filldown_workbook
  PROPERTIES UNITY_GROUP analysis)
