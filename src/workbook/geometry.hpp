// Cells, areas and their addresses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>

#include "filldown/value.hpp"

namespace filldown::workbook {

constexpr std::int32_t end_row(const Area& area) { return area.row + area.rows; }
constexpr std::int32_t end_column(const Area& area) { return area.column + area.columns; }
constexpr bool is_empty(const Area& area) { return area.rows <= 0 || area.columns <= 0; }
constexpr Cell first_cell(const Area& area) { return {area.sheet, area.row, area.column}; }
constexpr Area area_of(Cell cell) { return {cell.sheet, cell.row, cell.column, 1, 1}; }
constexpr Area whole_sheet(std::int32_t sheet) { return {sheet, 0, 0, max_rows, max_columns}; }

constexpr std::int64_t cell_count(const Area& area) {
  return std::int64_t{area.rows} * area.columns;
}

constexpr Area intersection(const Area& a, const Area& b) {
  const std::int32_t row = std::max(a.row, b.row);
  const std::int32_t column = std::max(a.column, b.column);
  const Area common{a.sheet, row, column, std::min(end_row(a), end_row(b)) - row,
                    std::min(end_column(a), end_column(b)) - column};
  return a.sheet != b.sheet || is_empty(common) ? Area{} : common;
}

constexpr bool overlap(const Area& a, const Area& b) { return !is_empty(intersection(a, b)); }
constexpr bool contains(const Area& area, Cell cell) { return overlap(area, area_of(cell)); }

/// The smallest area that holds two areas of one sheet.
constexpr Area hull(const Area& a, const Area& b) {
  const std::int32_t row = std::min(a.row, b.row);
  const std::int32_t column = std::min(a.column, b.column);
  return {a.sheet, row, column, std::max(end_row(a), end_row(b)) - row,
          std::max(end_column(a), end_column(b)) - column};
}

template <class Visit>
void for_each_cell(const Area& area, Visit visit) {
  for (std::int32_t column = area.column; column < end_column(area); ++column) {
    for (std::int32_t row = area.row; row < end_row(area); ++row) {
      visit(Cell{area.sheet, row, column});
    }
  }
}

/// By sheet, row and column.
struct ReadingOrder {
  constexpr bool operator()(Cell a, Cell b) const {
    return std::tie(a.sheet, a.row, a.column) < std::tie(b.sheet, b.row, b.column);
  }
};

/// `A` for column 0.
std::string column_name(std::int32_t column);
/// Such as `B2` and `B2:C9`.
std::string cell_address(Cell cell);
std::string area_address(const Area& area);

}  // namespace filldown::workbook
