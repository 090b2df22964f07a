filldown_layer(c_api)
set_source_files_properties(values.cpp PROPERTIES
  COMPILE_DEFINITIONS FILLDOWN_VERSION="${PROJECT_VERSION}")
