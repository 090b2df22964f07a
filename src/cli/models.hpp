// What `run`, `simulate` and `solve` share.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calculation.hpp"
#include "edits.hpp"
#include "filldown/solve.hpp"

namespace filldown::cli {

/// `option` is for messages. They have at most 16,384 cells in all.
Expected<std::vector<NamedArea>> find_areas(const Workbook& book,
                                            std::span<const std::string> names,
                                            std::string_view option);
std::vector<Area> areas_of(std::span<const NamedArea> named);
/// One for each cell: `worth`, `flows[1]`, `flows[2]`.
std::vector<std::string> headings_of(std::span<const NamedArea> named);

/// As `--set` reads one.
Expected<double> read_figure(const Workbook& book, const std::string& text,
                             std::string_view option);

/// `--target`, `--change`, `--between` and `--tolerance`.
struct Goal {
  /// The target's name, and the text of the goal.
  Assignment asked;
  Cell target;
  Cell change;
  SolveOptions options;
};

Expected<Goal> find_goal(const Workbook& book, const Arguments& arguments);

struct ModelReport {
  double load_ms = 0;
  std::uint64_t seed = 0;
  double compile_ms = 0;
  double run_ms = 0;
  RunTotals totals = {};
};

/// Whether `--strict` would fail.
bool has_doubts(const RunTotals& totals);
/// Warns of what went wrong, and writes the report. `noun` is `row` or `trial`, and is what the
/// numbers of the unsettled count. Fails if `--strict` says so.
Exit conclude(const Workbook& book, const Arguments& arguments, const ModelReport& report,
              std::string_view noun);
/// Where the scenarios ran, and for how long.
std::string timing_of(const Workbook& book, const ModelReport& report);
/// An indented line for each of the first so many.
std::string list_obstacles(const Workbook& book, std::span<const Obstacle> obstacles,
                           std::size_t most);

}  // namespace filldown::cli
