#include <algorithm>
#include <limits>

#include "engine/formula.hpp"

namespace filldown {
namespace {

struct Span {
  std::int32_t first = 0;
  std::int32_t count = 0;
};

// What lies between two coordinates, as their formula moves from `own` over `cells` places.
Span swept(Coordinate a, Coordinate b, std::int64_t own, std::int64_t cells, std::int64_t size) {
  const auto at = [](Coordinate x, std::int64_t place) {
    return x.index + (x.relative ? place : 0);
  };
  const std::int64_t last = own + cells - 1;
  const auto first = std::clamp<std::int64_t>(std::min(at(a, own), at(b, own)), 0, size);
  const auto end = std::clamp<std::int64_t>(std::max(at(a, last), at(b, last)) + 1, 0, size);
  return {static_cast<std::int32_t>(first), static_cast<std::int32_t>(end - first)};
}

}  // namespace

std::vector<Area> areas_read(const Group& group) {
  if (group.count <= 0 || FormulaAccess::is_empty(group.formula)) return {};
  const bool down = group.direction == Direction::down;
  const auto placed = [&](std::int32_t sheet) -> std::int64_t {
    return sheet == Reference::own_sheet ? group.first.sheet : sheet;
  };
  std::vector<Area> areas;
  for (const Reference& read : group.formula.references()) {
    // A host may have more rows than Excel.
    const Span rows = swept(read.top, read.bottom, group.first.row, down ? group.count : 1,
                            std::numeric_limits<std::int32_t>::max());
    const Span columns =
        swept(read.left, read.right, group.first.column, down ? 1 : group.count, max_columns);
    if (rows.count == 0 || columns.count == 0) continue;
    for (std::int64_t sheet = placed(read.sheet); sheet <= placed(read.last_sheet); ++sheet) {
      areas.push_back(
          {static_cast<std::int32_t>(sheet), rows.first, columns.first, rows.count, columns.count});
    }
  }
  return areas;
}

}  // namespace filldown
