#include <algorithm>
#include <cmath>

#include "columns/pieces.hpp"
#include "filldown/geometry.hpp"

namespace filldown {
namespace {

// The part of an area in the first `rows` and `columns` of its sheet.
Area clipped(const Area& area, std::int64_t rows, std::int64_t columns) {
  const int top = std::max(area.row, 0);
  const int left = std::max(area.column, 0);
  const auto count = [](std::int64_t first, std::int64_t end) {
    return static_cast<int>(std::max<std::int64_t>(end - first, 0));
  };
  return {area.sheet, top, left, count(top, std::min(rows, std::int64_t{area.row} + area.rows)),
          count(left, std::min(columns, std::int64_t{area.column} + area.columns))};
}

// Calls `visit(top, rows)` for each run of a column of `area` that no chunk holds, until it gives
// false. It may fill the run.
template <class Visit>
bool each_gap(const Cells& cells, const Area& area, Visit visit) {
  const int end = area.row + area.rows;
  for (int column = area.column; column < area.column + area.columns; ++column) {
    for (int row = area.row; row < end;) {
      const Cell top = {area.sheet, row, column};
      const Chunk next = cells.chunk(top);
      const int held = next.rows > 0 ? std::min(next.first_row, end) : end;
      if (held > row && !visit(top, held - row)) return false;
      row = next.rows > 0 ? next.first_row + next.rows : end;
    }
  }
  return true;
}

}  // namespace

GatheredColumns::GatheredColumns(std::int32_t rows, std::int32_t columns, const TextTable* texts,
                                 const Resolver* resolver)
    : Columns(texts, resolver), rows_(rows), columns_(std::min(columns, max_columns)) {}

void GatheredColumns::gather(const Area& area, const Read& read) {
  each_gap(*this, clipped(area, rows_, columns_), [&](Cell top, int rows) {
    std::vector<double> numbers(rows);
    std::vector<Tag> tags(rows);
    for (int i = 0; i < rows; ++i) {
      Value value = read({top.sheet, top.row + i, top.column});
      if (value.tag == Tag::number && !std::isfinite(value.number)) {
        value = Value::of_error(Error::num);
      }
      numbers[i] = value.number;
      tags[i] = value.tag;
    }
    state_->keep(top, std::move(numbers), std::move(tags));
    return true;
  });
}

void GatheredColumns::gather(const Group& group, const Read& read) {
  const Area own = clipped(geometry::own_area(group), rows_, columns_);
  for (const Area& whole : areas_read(group)) {
    const Area area = clipped(whole, rows_, columns_);
    const int end = area.row + area.rows;
    for (int column = area.column; column < area.column + area.columns; ++column) {
      const bool is_own =
          area.sheet == own.sheet && column >= own.column && column < own.column + own.columns;
      const int above = is_own ? std::clamp(own.row, area.row, end) : end;
      const int below = is_own ? std::clamp(own.row + own.rows, area.row, end) : end;
      gather(Area{area.sheet, area.row, column, above - area.row, 1}, read);
      gather(Area{area.sheet, below, column, end - below, 1}, read);
    }
  }
}

bool GatheredColumns::is_calculated(const Area& area) const {
  return each_gap(*this, clipped(area, rows_, columns_), [](Cell, int) { return false; });
}

}  // namespace filldown
