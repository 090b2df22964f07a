// "The workbook as it is now, with other values in some cells", again and again.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "workbook/calculator.hpp"
#include "workbook/snapshot.hpp"

namespace filldown::workbook {

/// A private copy of a snapshot. No scenario leaves a trace on the next, and each calculates only
/// what the outputs need, on the calling thread's CPU. For one thread at a time.
class Sandbox {
 public:
  /// Borrows the engine and the snapshot for life.
  Sandbox(Engine& engine, const Snapshot& start, std::vector<Area> outputs);

  /// There is a value for each input of the snapshot. `texts` may be null if none is text.
  void calculate(std::span<const Value> values, const TextTable* texts, std::uint64_t seed,
                 std::uint64_t number);

  /// Later scenarios calculate these too.
  void want(std::span<const Area> areas) {
    wanted_.insert(wanted_.end(), areas.begin(), areas.end());
    is_reusable_ = false;
  }
  /// Gives cells their first values again, which a cycle starts from.
  void rewind(const Area& area) { contents_->grid.copy(start_.contents->grid, area); }

  // Of the latest scenario.

  /// Only the outputs are up to date.
  const Contents& contents() const { return *contents_; }
  /// Its warnings and cycles are those of the formulas that the outputs need.
  const Report& report() const { return report_; }
  /// False if an output reads the last step of an iteration that did not converge.
  bool is_settled();
  /// Whether an output is an error for want of a formula that cannot be calculated.
  bool has_unknown_outputs() const;
  /// The cells that INDIRECT or OFFSET found in it, and in no scenario before.
  std::span<const Area> newly_found() const { return std::span(wanted_).subspan(wanted_before_); }
  /// Those that the outputs did not need count as not calculated. No scenario may follow.
  const Cells& final_cells() {
    calculator_->cells().refuse_left_out();
    return calculator_->cells();
  }
  /// The formulas that the outputs need.
  const Layout& layout() { return calculator_->layout(engine_); }
  /// How many cells follow the inputs or are volatile.
  std::int64_t varying_cells() const;

 private:
  void copy_start();
  bool can_rewind() const;
  bool any_output_in(std::span<const Area> areas) const;

  Engine& engine_;
  const Snapshot& start_;
  const std::vector<Area> outputs_;
  /// The outputs, and the cells that INDIRECT or OFFSET have found for them.
  std::vector<Area> wanted_;
  std::size_t wanted_before_ = 0;
  Recalculation recalculation_;

  std::unique_ptr<Contents> contents_;
  std::optional<Calculator> calculator_;
  /// All else is calculated by the first scenario on a copy, and then stands.
  std::vector<Area> varying_;
  /// Texts are never removed from a copy, so one that has more is dropped.
  std::size_t most_texts_ = 0;
  /// Whether the copy is as good as new once `varying_` has its first values again.
  bool is_reusable_ = false;
  Report report_;
};

}  // namespace filldown::workbook
