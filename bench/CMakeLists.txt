find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(filldown_workloads STATIC
  batch.cpp book.cpp check.cpp examples.cpp function_check.cpp inputs.cpp models.cpp shapes.cpp
  workloads.cpp)
target_include_directories(filldown_workloads PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(filldown_workloads PUBLIC filldown_tables)

add_executable(filldown-bench
  across.cpp bandwidth.cpp command_line.cpp heap.cpp main.cpp measure.cpp model_file.cpp
  model_speed.cpp qualify.cpp report.cpp save.cpp)
target_link_libraries(filldown-bench PRIVATE
  filldown_workloads CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
# As for the command line's arguments.cpp.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(bandwidth.cpp PROPERTIES COMPILE_OPTIONS -O3)

install(TARGETS filldown-bench)

add_executable(filldown-bench-edit edit.cpp)
target_link_libraries(filldown-bench-edit PRIVATE filldown::workbook fmt::fmt)

add_subdirectory(ixion)
