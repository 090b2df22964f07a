// All the JSON that the program writes.
#pragma once

#include <span>
#include <string>

#include "calculation.hpp"
#include "filldown/solve.hpp"
#include "reading.hpp"
#include "simulated.hpp"

namespace filldown::cli {

struct FileTimes {
  double load_ms = 0;
  double save_ms = 0;
};

std::string report_json(const Workbook& book, const ModelReport& report);
std::string report_json(const Workbook& book, const Calculation& calculation, FileTimes times);
std::string readings_json(std::span<const Reading> readings);
std::string simulation_json(const Simulated& simulated);
std::string solution_json(const Solution& solution);
std::string outline_json(const Workbook& book, const Outline& outline);
std::string functions_json(std::span<const FunctionInfo> functions);

}  // namespace filldown::cli
