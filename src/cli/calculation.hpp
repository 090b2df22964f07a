// One recalculation, as the command line asks for it.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "arguments.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// A line on the terminal that appears only when the work takes a while, and leaves no trace.
class ProgressLine {
 public:
  explicit ProgressLine(const Arguments& arguments);
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine();

  bool is_wanted() const { return is_wanted_; }
  bool is_due() const;
  void show(std::string_view done);

 private:
  bool is_wanted_;
  Stopwatch stopwatch_;
  double drawn_at_ = 0;
};

struct Calculation {
  Report report;
  Recalculation settings;
  double milliseconds = 0;
  Counters counters;
  /// The name of the OpenCL device, if any cell ran there.
  std::string device;
};

/// Each call reads the clock and draws a seed, unless the arguments fix them.
Recalculation settings_for(const Arguments& arguments);
Engine make_engine(const Arguments& arguments);

/// The sheet that `--sheet` names, or else the first.
Expected<std::int32_t> choose_sheet(const Workbook& book, const Arguments& arguments);

/// Shows progress on a terminal, and warns if OpenCL was asked for but could not be used. If `only`
/// has areas, just what those need is calculated.
Calculation calculate(Workbook& book, Engine& engine, const Arguments& arguments,
                      const Recalculation& settings, std::span<const Area> only = {});

/// Warns of the cells that were not calculated. Returns whether there are any.
bool warn_of_uncalculated(const Workbook& book, const Report& report);

}  // namespace filldown::cli
