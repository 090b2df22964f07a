// The part of Overlay that lays arrays over the cells that they fill.

#include <algorithm>

#include "base/columns.hpp"
#include "engine/batch/overlay.hpp"
#include "eval/evaluator.hpp"

namespace filldown::engine {

using namespace order;

std::vector<Value> stretched(const ArrayResult& array, const Fill& fill) {
  std::vector<Value> values;
  values.reserve(static_cast<std::size_t>(fill.rows) * fill.columns);
  for (int row = 0; row < fill.rows; ++row) {
    for (int column = 0; column < fill.columns; ++column) {
      const std::size_t from_row = array.rows == 1 ? 0 : row;
      const int from_column = array.columns == 1 ? 0 : column;
      const bool is_beyond =
          static_cast<int>(from_row) >= array.rows || from_column >= array.columns;
      values.push_back(is_beyond ? Value::of_error(Error::na)
                                 : array.values[from_row * array.columns + from_column]);
    }
  }
  return values;
}

namespace {

// What is left of an area without another that has the same first cell.
std::array<Area, 2> without(const Area& area, const Area& corner) {
  const int columns = std::min(area.columns, corner.columns);
  return {Area{area.sheet, end_row(corner), area.column, area.rows - corner.rows, columns},
          Area{area.sheet, area.row, end_column(corner), area.rows, area.columns - corner.columns}};
}

bool is_blank(const Cells& cells, const Area& area) {
  const int end = std::min(end_column(area), cells.used_columns(area.sheet));
  for (int column = area.column; column < end; ++column) {
    for (int row = area.row; row < end_row(area);) {
      const Chunk chunk = cells.chunk({area.sheet, row, column});
      if (chunk.rows == 0) break;
      const int stop = std::min(end_row(area), chunk.first_row + chunk.rows);
      for (row = std::max(row, chunk.first_row); row < stop; ++row) {
        if (chunk.tags == nullptr || chunk.tags[row - chunk.first_row] != Tag::blank) return false;
      }
    }
  }
  return true;
}

}  // namespace

void Overlay::place(Place place, ArrayResult& array) {
  const Group& group = batch_.groups[place.group];
  Results& results = batch_.results[place.group];
  const Cell anchor = advanced(group.first, group.direction, place.index);
  Area area = area_of(anchor);
  const Value first = results[place.index];
  if (!group.fill.spills) {
    if (filled_area(group) == own_area(group)) return;
    budget_.take(cell_count(filled_area(group)) * std::int64_t{sizeof(Value)});
    std::vector<Value> values =
        array.rows > 0 ? stretched(array, group.fill) : stretched({0, 1, 1, {first}}, group.fill);
    eval::release(array, budget_);
    array = {place.index, group.fill.rows, group.fill.columns, std::move(values)};
    if (graph_.filled(place.group) == area) return;
  }

  const Area before = filled_now(place);
  if (array.rows > 0) area = {anchor.sheet, anchor.row, anchor.column, array.rows, array.columns};
  if (group.fill.spills && (array.is_blocked || !may_spill(place, area))) {
    eval::release(array, budget_);
    array.is_blocked = true;
    results.numbers[place.index] = Value::of_error(Error::spill).number;
    results.tags[place.index] = Tag::error;
    area = area_of(anchor);
  }
  // Those that read these cells were not ordered after it.
  if (area != before) memories_.forget(hull(area, before));
  if (cell_count(area) > 1 || cell_count(before) > 1) lay(place, area, array.values);
}

Area Overlay::filled_now(Place place) const {
  const Group& group = batch_.groups[place.group];
  const Cell anchor = advanced(group.first, group.direction, place.index);
  if (const auto region = regions_.find(anchor); region != regions_.end()) {
    return region->second.area;
  }
  return group.count == 1 ? graph_.filled(place.group) : area_of(anchor);
}

bool Overlay::may_spill(Place place, const Area& wanted) const {
  if (cell_count(wanted) == 1) return true;
  if (end_row(wanted) > max_rows || end_column(wanted) > max_columns) return false;
  if (host_.resolver() != nullptr && !host_.resolver()->may_spill(wanted)) return false;
  const int group = batch_.groups[place.group].count == 1 ? place.group : -1;
  return std::ranges::all_of(without(wanted, filled_now(place)), [&](const Area& part) {
    if (is_empty(part)) return true;
    // What another array has left stays taken until the host has stored that.
    bool is_taken = false;
    graph_.index().for_each(part, [&](int id) { is_taken |= id != group; });
    return !is_taken && is_blank(*this, part);
  });
}

void Overlay::lay(Place place, const Area& area, std::span<const Value> values) {
  const Group& group = batch_.groups[place.group];
  const Area anchor = area_of(first_cell(area));
  const Area before = group.count == 1 ? graph_.filled(place.group) : anchor;
  const auto [entry, is_new] = regions_.try_emplace(first_cell(area));
  Region& region = entry->second;
  for (const int id : region.pieces) index_.erase(pieces_[id].area);
  if (is_new && group.count == 1 && !is_in_place(place.group)) index_.erase(anchor);
  spills_.set(area);
  crossings_.clear();
  used_columns_ = std::max(used_columns_, end_column(area));

  // A lone cell's piece takes it in, so that a column of the array is one chunk.
  std::vector<Area> parts = {area};
  if (group.count > 1) parts = {without(area, anchor)[0], without(area, anchor)[1]};
  for (const Area& left : without(before, area)) parts.push_back(left);
  std::erase_if(parts, [](const Area& part) { return is_empty(part); });
  std::size_t size = 0;
  for (const Area& part : parts) size += cell_count(part);
  // The host will store them once more.
  constexpr std::int64_t cell_bytes = 2 * (sizeof(double) + sizeof(Tag));
  budget_.take(cell_bytes * (static_cast<std::int64_t>(size) - std::ssize(region.tags)));
  region.area = area;
  region.numbers.assign(size, 0);
  region.tags.assign(size, Tag::blank);

  const Value first = batch_.results[place.group][place.index];
  std::vector<int> spare = std::exchange(region.pieces, {});
  for (std::size_t at = 0; const Area& part : parts) {
    if (spare.empty()) spare.push_back(static_cast<int>(pieces_.size()));
    const int id = region.pieces.emplace_back(spare.back());
    spare.pop_back();
    pieces_.resize(std::max<std::size_t>(pieces_.size(), id + 1));
    pieces_[id] = {part, &region.numbers[at], &region.tags[at]};
    index_.insert(part, id);
    for_each_cell(part, [&](Cell cell) {
      if (contains(area, cell)) {
        const std::size_t row = cell.row - area.row;
        const Value value =
            values.empty() ? first : values[row * area.columns + (cell.column - area.column)];
        region.numbers[at] = value.number;
        region.tags[at] = value.tag;
      }
      ++at;
    });
  }
}

}  // namespace filldown::engine
