// Recalculating a workbook, again and again.
#pragma once

#include <optional>

#include "filldown/workbook.hpp"
#include "workbook/compiler.hpp"
#include "workbook/pass.hpp"
#include "workbook/schedule.hpp"

namespace filldown::workbook {

/// Keeps compiled formulas and their order between recalculations.
class Calculator {
 public:
  /// Borrows `contents` for life.
  explicit Calculator(Contents& contents) : contents_(contents) {}

  /// Up to date with the workbook's formulas.
  const Schedule& schedule(const Engine& engine);
  Report recalculate(const Request& request);

 private:
  CellSet take_dirty_cells(const Schedule& schedule);

  Contents& contents_;
  Compiler compiler_;
  /// The size of the compiler after its first layout.
  std::size_t compiled_at_first_ = 0;
  std::optional<Schedule> schedule_;
  /// False at first, and after a pass that an exception ended.
  bool is_complete_ = false;
};

}  // namespace filldown::workbook
