// Something for each column of each sheet.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "workbook/geometry.hpp"

namespace filldown::workbook {

/// Grows on demand, which moves the elements of a sheet.
template <class T>
class ByColumn {
 public:
  T& obtain(std::int32_t sheet, std::int32_t column) {
    if (sheet >= sheet_count()) sheets_.resize(static_cast<std::size_t>(sheet) + 1);
    std::vector<T>& columns = sheets_[sheet];
    if (column >= std::ssize(columns)) columns.resize(static_cast<std::size_t>(column) + 1);
    return columns[column];
  }

  const T* find(std::int32_t sheet, std::int32_t column) const {
    return column >= 0 && column < column_count(sheet) ? &sheets_[sheet][column] : nullptr;
  }

  std::int32_t sheet_count() const { return static_cast<std::int32_t>(sheets_.size()); }
  std::int32_t column_count(std::int32_t sheet) const {
    return sheet >= 0 && sheet < sheet_count() ? static_cast<std::int32_t>(sheets_[sheet].size())
                                               : 0;
  }
  /// Where a loop over the columns of `area` can stop.
  std::int32_t end_of(const Area& area) const {
    return std::min(end_column(area), column_count(area.sheet));
  }

 private:
  std::vector<std::vector<T>> sheets_;
};

/// Of stretches of rows that are sorted and disjoint, the first that ends below `row`.
template <class Stretches>
auto first_ending_after(Stretches& stretches, std::int32_t row) {
  return std::partition_point(stretches.begin(), stretches.end(),
                              [row](const auto& stretch) { return stretch.end() <= row; });
}

}  // namespace filldown::workbook
