# The `filldown` program. It uses the libraries through their public headers only.

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(csv_library csv REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# The benchmark reads tables of scenarios too.
set(table_sources csv_reader.cpp display.cpp scenario_table.cpp)
add_library(filldown_tables STATIC ${table_sources})
target_link_libraries(filldown_tables PUBLIC filldown::workbook fmt::fmt ${csv_library}
  PkgConfig::utf8proc)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${table_sources})
add_executable(filldown_cli ${sources})
set_target_properties(filldown_cli PROPERTIES OUTPUT_NAME filldown)
target_link_libraries(filldown_cli PRIVATE filldown_tables CLI11::CLI11 nlohmann_json::nlohmann_json)

# It is slow to compile, but must not be left unoptimised: the linker would take its copies of
# `std::string`'s members for the whole program.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O1
  COMPILE_DEFINITIONS FILLDOWN_VERSION="${PROJECT_VERSION}")

install(TARGETS filldown_cli)
