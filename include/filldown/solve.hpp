// Goal seek: the value of one cell at which another, the *target*, reaches a *goal*.
//
// Link with `filldown::workbook`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "filldown/analysis.hpp"

namespace filldown {

/// Immutable, cheap to copy, and safe across threads.
struct GoalModel {
  /// Its last input is the cell that changes, and its one output is the target.
  CompiledModel compiled;
  /// What that cell held, or 0 if that was no number.
  double start = 0;
};

/// `inputs` are the cells that differ from row to row, if there are rows. Refuses a target that
/// does not depend on the cell, or that is random. All else is as for `Workbook::compile`.
FILLDOWN_API Expected<GoalModel> compile_goal(Workbook& book, Engine& engine, Cell target,
                                              Cell change, std::span<const Area> inputs = {},
                                              const Recalculation& recalculation = {});

/// A plain value.
struct SolveOptions {
  /// The changing cell stays within these.
  double low = -std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::max();
  /// How far from the goal is near enough, if the target cannot come nearer. Rounding errors, up to
  /// a billionth of the target's size, always are.
  double tolerance = 0;
};

/// A plain value.
struct Solution {
  enum class Status : std::uint8_t {
    solved,
    out_of_reach,  ///< The target stays on one side of the goal, wherever it is a number.
    jumps,         ///< It passes the goal in a step, at a pole or among errors.
    flat,          ///< It is the same number for every value that was tried.
    no_number,     ///< It is an error or text for every value that was tried.
  };

  Status status = Status::solved;
  /// Of the changing cell and of the target. If it is not solved, they are the nearest miss, one
  /// side of the jump, or with `no_number` the start and NaN.
  double value = 0;
  double reached = 0;
};

/// A plain value.
struct Solutions {
  std::vector<Solution> rows;
  /// Of all the values that were tried. Those that did not converge count as errors.
  RunTotals totals;
};

/// Goals to seek, with an element of each column for each. Borrowed for the call.
struct GoalRows {
  std::span<const double> goals;
  /// One for each cell of the `inputs` of `compile_goal`.
  std::span<const InputColumn> inputs = {};
  const TextTable* texts = nullptr;
};

/// Tries values ever further from the start, those of its sign first, until the target passes the
/// goal; then closes in by TOMS 748. A row's solution depends on that row alone. For one goal:
/// `solve(model, {std::array{goal}})`. Safe across threads.
FILLDOWN_API Expected<Solutions> solve(const GoalModel& model, const GoalRows& rows,
                                       const SolveOptions& options = {},
                                       const Control& control = {});

/// A sentence for people on why it is not solved, with these names for the two cells.
FILLDOWN_API std::string why_unsolved(const Solution& solution, double goal,
                                      const std::string& target, const std::string& change);

}  // namespace filldown
