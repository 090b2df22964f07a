#include "plan/shape.hpp"

#include <algorithm>

namespace filldown::plan {
namespace {

void pin(Coordinate& coordinate, int own) { coordinate = {coordinate.from(own), false}; }

// Ends that meet are put in the order in which they will part.
void order(Coordinate& low, Coordinate& high, int own) {
  if (std::pair(low.from(own), low.relative) > std::pair(high.from(own), high.relative)) {
    std::swap(low, high);
  }
}

}  // namespace

Reference normalised(const Reference& reference, Cell own, Direction direction) {
  Reference r = reference;
  if (r.sheet == Reference::own_sheet) r.sheet = own.sheet;
  if (r.last_sheet == Reference::own_sheet) r.last_sheet = own.sheet;
  if (direction == Direction::down) {
    pin(r.left, own.column);
    pin(r.right, own.column);
  } else {
    pin(r.top, own.row);
    pin(r.bottom, own.row);
  }
  order(r.top, r.bottom, own.row);
  order(r.left, r.right, own.column);
  return r;
}

std::optional<int> height_of(const Reference& r) {
  if (r.top.relative != r.bottom.relative) return std::nullopt;
  return r.bottom.index - r.top.index + 1;
}

std::optional<std::int64_t> cell_count(const Reference& r) {
  const std::optional<int> height = height_of(r);
  if (!height || r.left.relative != r.right.relative) return std::nullopt;
  return std::int64_t{*height} * width_of(r);
}

bool is_short(const Reference& r) {
  const std::optional<std::int64_t> cells = cell_count(r);
  return cells && *cells <= short_range_cells;
}

std::vector<Reference> cells_of(const Reference& r) {
  std::vector<Reference> cells;
  for (Coordinate row = r.top; row.index <= r.bottom.index; ++row.index) {
    for (Coordinate column = r.left; column.index <= r.right.index; ++column.index) {
      cells.push_back({.top = row, .left = column, .sheet = r.sheet});
    }
  }
  return cells;
}

bool is_read_by_cell(const Reference& r) { return is_one_cell(r) || (moves(r) && is_short(r)); }

Area swept_area(const Reference& reference, Cell first, Direction direction, int count) {
  const Cell last = advanced(first, direction, count - 1);
  const auto span = [](Coordinate a, Coordinate b, int from, int to) {
    return std::pair(std::max(0, std::min(a.from(from), b.from(from))),
                     std::max(a.from(to), b.from(to)) + 1);
  };
  const auto [top, bottom] = span(reference.top, reference.bottom, first.row, last.row);
  const auto [left, right] = span(reference.left, reference.right, first.column, last.column);
  return {reference.sheet == Reference::own_sheet ? first.sheet : reference.sheet, top, left,
          std::max(0, bottom - top), std::max(0, std::min(right, max_columns) - left)};
}

}  // namespace filldown::plan
