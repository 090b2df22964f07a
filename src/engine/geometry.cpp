#include "engine/geometry.hpp"

#include <algorithm>

#include "base/columns.hpp"
#include "engine/formula.hpp"
#include "plan/shape.hpp"

namespace filldown::engine {

Area area_of(const Group& group) {
  const bool down = group.direction == Direction::down;
  return {group.first.sheet, group.first.row, group.first.column, down ? group.count : 1,
          down ? 1 : group.count};
}

Area intersection(const Area& a, const Area& b) {
  const int row = std::max(a.row, b.row);
  const int column = std::max(a.column, b.column);
  const Area common = {a.sheet, row, column, std::min(a.row + a.rows, b.row + b.rows) - row,
                       std::min(a.column + a.columns, b.column + b.columns) - column};
  return a.sheet != b.sheet || is_empty(common) ? Area{} : common;
}

int line_of(const Group& group) {
  return group.direction == Direction::down ? group.first.column : group.first.row;
}

Group part_of(const Group& group, int first, int count) {
  return {group.formula, plan::advanced(group.first, group.direction, first), count,
          group.direction};
}

bool reaches(const Reference& reference, const Group& from, const Area& area) {
  Area swept = plan::swept_area(reference, from.first, from.direction, from.count);
  if (area.sheet > swept.sheet && area.sheet <= reference.last_sheet) swept.sheet = area.sheet;
  return !is_empty(intersection(swept, area));
}

std::vector<int> turning_points(const Group& group) {
  const bool down = group.direction == Direction::down;
  std::vector<int> points;
  for (const Reference& reference : compiled(group).ast.references) {
    const Coordinate low = down ? reference.top : reference.left;
    const Coordinate high = down ? reference.bottom : reference.right;
    for (const auto& [end, other] : {std::pair(low, high), std::pair(high, low)}) {
      if (!end.relative) continue;
      if (end.index < 0) points.push_back(-end.index);
      if (end.index > 0 && !down) points.push_back(max_columns - end.index);
      if (!other.relative) points.push_back(other.index - end.index);
    }
  }
  return points;
}

bool starts_on_sheet(const Group& group) {
  return std::ranges::none_of(compiled(group).ast.references, [&](const Reference& reference) {
    return is_empty(resolve(reference, group.first));
  });
}

}  // namespace filldown::engine
