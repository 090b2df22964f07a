#include "model/slice.hpp"

#include <algorithm>

#include "base/columns.hpp"
#include "engine/batch/plan_cache.hpp"
#include "filldown/dependencies.hpp"

namespace filldown::model {

using namespace geometry;

Slice::Slice(const Request& request) : request_(request), sample_(request) {
  std::vector<Area> sources;
  for (const Cell cell : request.inputs) {
    const Value held = read_cell(request.cells, cell);
    inputs_.push_back(held.tag == Tag::blank || held.tag == Tag::error ? Value::of_number(0)
                                                                       : held);
    sources.push_back(area_of(cell));
  }
  const bool is_settled = sample_.recalculate(inputs_, request.cells.texts(), 0, 0).is_settled;
  const std::span<const Group> all = sample_.groups();
  for (const Group& group : all) {
    if (group.formula.is_volatile()) sources.push_back(filled_area(group));
  }
  if (std::ranges::count(outcomes(), Status::invalid, &Outcome::status) > 0) return;
  for (const auto& [group, first, count] : Dependencies(all).reached_from(sources)) {
    add(part_of(all[group], first, count));
  }
  for (const Cell cell : request.inputs) areas_.push_back(area_of(cell));
  index_ = order::AreaIndex(areas_);
  judge_sample(is_settled);
}

void Slice::add(const Group& group) {
  const int start = order::start_of(group);
  std::vector<int> ends = engine::turning_points(group);
  std::erase_if(ends, [&](int end) { return end <= start || end >= start + group.count; });
  ends.push_back(start + group.count);
  std::ranges::sort(ends);
  for (int first = start; const int end : ends) {
    if (end == first) continue;
    groups_.push_back(part_of(group, first - start, end - first));
    areas_.push_back(filled_area(groups_.back()));
    first_vertices_.push_back(first_vertices_.back() + end - first);
    first = end;
  }
}

void Slice::judge_sample(bool is_settled) {
  if (sample_.outcomes().size() != sample_.groups().size()) {
    obstacles_.push_back({{}, "the size of a spill does not settle"});
    return;
  }
  for (std::size_t id = 0; id < sample_.groups().size(); ++id) {
    const Area area = own_area(sample_.groups()[id]);
    if (outcomes()[id].status != Status::done) {
      obstacles_.push_back({area, "the engine did not calculate it"});
    }
    for (const ArrayResult& array : sample_.results()[id].arrays) {
      if (!array.is_blocked) continue;
      const Cell anchor = advanced(first_cell(area), sample_.groups()[id].direction, array.index);
      const Area wanted = {anchor.sheet, anchor.row, anchor.column, array.rows, array.columns};
      if (is_always_blocked(wanted)) {
        blocked_[anchor] = wanted;
      } else {
        obstacles_.push_back({area_of(anchor), "its spill may or may not be blocked"});
      }
    }
    for (const Cycle& cycle : outcomes()[id].cycles) {
      if (is_settled || cycle.converged || meets(cycle.areas.front())) continue;
      obstacles_.push_back({cycle.areas.front(), "its circular reference does not converge"});
    }
  }
}

bool Slice::is_always_blocked(const Area& wanted) const {
  constexpr std::int64_t most_cells_searched = 100'000;
  bool is_blocked = false;
  if (cell_count(wanted) > most_cells_searched) return false;
  for_each_cell(wanted, [&](Cell cell) {
    is_blocked = is_blocked || (cell != first_cell(wanted) && !find(cell) &&
                                read_cell(sample(), cell).tag != Tag::blank);
  });
  return is_blocked;
}

bool Slice::blocks(const Area& spill) const {
  const auto found = blocked_.find(first_cell(spill));
  return found != blocked_.end() && found->second == spill;
}

int Slice::group_of(int vertex) const {
  const auto next = std::ranges::upper_bound(first_vertices_, vertex);
  return static_cast<int>(next - first_vertices_.begin()) - 1;
}

Group Slice::cell_of(int vertex) const {
  const int group = group_of(vertex);
  return part_of(groups_[group], vertex - first_vertices_[group], 1);
}

std::optional<Slice::Source> Slice::find(Cell cell) const {
  const int id = index_.id_at(cell);
  if (id < 0) return std::nullopt;
  if (id >= std::ssize(groups_)) return Source{id - static_cast<int>(groups_.size())};
  const Area& area = areas_[id];
  const int place = (cell.row - area.row) * area.columns + (cell.column - area.column);
  if (groups_[id].count == 1) return Source{.vertex = first_vertices_[id], .element = place};
  return Source{.vertex = first_vertices_[id] + place};
}

void Slice::list(const Area& area, std::vector<Cell>& cells) const {
  const auto first = std::ssize(cells);
  std::vector<int> ids;
  index_.for_each(area, [&](int id) { ids.push_back(id); });
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  for (const int id : ids) {
    // To name the first cell of a spill may be to read it all, as in `A1#`.
    const bool is_whole = id < std::ssize(groups_) && groups_[id].count == 1;
    for_each_cell(is_whole ? areas_[id] : intersection(areas_[id], area),
                  [&](Cell cell) { cells.push_back(cell); });
  }
  std::sort(cells.begin() + first, cells.end(), ReadingOrder());
}

}  // namespace filldown::model
