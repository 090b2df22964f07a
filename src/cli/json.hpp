// All the JSON that the program writes.
#pragma once

#include <span>
#include <string>

#include "calculation.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

struct FileTimes {
  double load_ms = 0;
  double save_ms = 0;
};

std::string report_json(const Workbook& book, const Calculation& calculation, FileTimes times);
std::string functions_json(std::span<const FunctionInfo> functions);

}  // namespace filldown::cli
