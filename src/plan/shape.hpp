// How a reference moves as a group is filled.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "filldown/engine.hpp"

namespace filldown::plan {

// A range of at most this many cells is short: it is read cell by cell, in Excel's order.
inline constexpr int short_range_cells = 32;

enum class Shape : std::uint8_t { fixed, growing, shrinking, sliding };

// The cell so many places along a group.
constexpr Cell advanced(Cell cell, Direction direction, int count) {
  (direction == Direction::down ? cell.row : cell.column) += count;
  return cell;
}

constexpr int position_of(Cell cell, Direction direction) {
  return direction == Direction::down ? cell.row : cell.column;
}

// The reference in the form that graphs hold, as it is at `own`.
Reference normalised(const Reference& reference, Cell own, Direction direction);

// The rest take normalised references.

constexpr bool moves(const Reference& r) {
  return r.top.relative || r.bottom.relative || r.left.relative || r.right.relative;
}

constexpr bool is_one_cell(const Reference& r) {
  return r.top == r.bottom && r.left == r.right && r.sheet == r.last_sheet;
}

// In a group that runs down.
constexpr Shape shape_of(const Reference& r) {
  if (r.top.relative) return r.bottom.relative ? Shape::sliding : Shape::shrinking;
  return r.bottom.relative ? Shape::growing : Shape::fixed;
}

constexpr int width_of(const Reference& r) { return r.right.index - r.left.index + 1; }

// Unless they differ from cell to cell.
std::optional<int> height_of(const Reference& r);
std::optional<std::int64_t> cell_count(const Reference& r);

bool is_short(const Reference& r);

// Of a short range, row by row, as Excel reads them.
std::vector<Reference> cells_of(const Reference& r);

// Whether plans may load its cells one by one, and so specialise on their being numbers.
bool is_read_by_cell(const Reference& r);

// The area that a reference of any form covers over `count` cells from `first`, cut to the sheet.
Area swept_area(const Reference& reference, Cell first, Direction direction, int count);

}  // namespace filldown::plan
