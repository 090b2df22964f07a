// The part of a workbook's formulas that some cells need.
#pragma once

#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "workbook/cell_ranges.hpp"
#include "workbook/layout.hpp"

namespace filldown::workbook {

/// Takes out of a layout all that `wanted` does not name, directly or not, and returns its cells.
/// Formulas that spill stay, since they may come to cover any cell.
std::vector<Area> slice(Layout& layout, const Contents& contents, const Engine& engine,
                        std::span<const Area> wanted);

/// Notes when INDIRECT or OFFSET finds cells that a slice left out.
class SlicedCells final : public LentCells {
 public:
  using LentCells::LentCells;

  void leave_out(std::span<const Area> areas) { left_out_ = CellRanges(areas); }
  std::vector<Area> take_missed() { return std::exchange(missed_, {}); }

  /// From now on, such cells count as not calculated.
  void refuse_left_out() { refuses_ = true; }

  bool is_calculated(const Area& area) const override;

 private:
  CellRanges left_out_;
  bool refuses_ = false;
  mutable std::mutex mutex_;
  mutable std::vector<Area> missed_;
};

}  // namespace filldown::workbook
