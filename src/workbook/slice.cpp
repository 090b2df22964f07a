#include "workbook/slice.hpp"

#include <map>
#include <tuple>

#include "workbook/pivot_tables.hpp"
#include "workbook/stand_in.hpp"

namespace filldown::workbook {
namespace {

/// Finds the groups that fill some cells, the groups that those name, and so on.
class Precedents {
 public:
  /// Borrows the groups, which share no cell.
  explicit Precedents(std::span<const Group> groups) : groups_(groups), is_needed_(groups.size()) {
    for (std::size_t id = 0; id < groups.size(); ++id) {
      const Area area = filled_area(groups[id]);
      for (std::int32_t column = area.column; column < end_column(area); ++column) {
        unmet_.try_emplace({area.sheet, column, end_row(area)}, area.row, id);
      }
    }
  }

  /// Passes over the groups from `limit` on.
  void add(std::vector<Area> areas, std::size_t limit) {
    while (!areas.empty()) {
      const Area area = areas.back();
      areas.pop_back();
      take_groups_in(area, [&](std::size_t id) {
        if (id >= limit || is_needed_[id]) return;
        is_needed_[id] = true;
        for (const Area& read : areas_read(groups_[id])) areas.push_back(read);
      });
    }
  }

  bool is_needed(std::size_t id) const { return is_needed_[id]; }

 private:
  template <class Visit>
  void take_groups_in(const Area& area, Visit visit) {
    for (std::int32_t column = area.column; column < end_column(area);) {
      const auto next = unmet_.upper_bound({area.sheet, column, area.row});
      if (next == unmet_.end() || std::get<0>(next->first) != area.sheet) return;
      const auto [row, id] = next->second;
      if (std::get<1>(next->first) > column) {
        column = std::get<1>(next->first);
      } else if (row >= end_row(area)) {
        ++column;
      } else {
        unmet_.erase(next);
        visit(id);
      }
    }
  }

  std::span<const Group> groups_;
  std::vector<bool> is_needed_;
  /// The first row of a group and its index, by sheet, column and end row.
  std::map<std::tuple<std::int32_t, std::int32_t, std::int32_t>,
           std::pair<std::int32_t, std::size_t>>
      unmet_;
};

}  // namespace

std::vector<Area> slice(Layout& layout, const Contents& contents, const Engine& engine,
                        std::span<const Area> wanted) {
  std::vector<Group> groups = layout.groups;
  for (const Warning& warning : layout.warnings) {
    add_stand_ins(contents, engine, warning.area, groups);
  }
  const std::size_t first_table = groups.size();
  for (const DataTable& table : layout.tables) groups.push_back(stand_in_for(engine, table));

  Precedents precedents(groups);
  precedents.add({wanted.begin(), wanted.end()}, groups.size());
  // A saved value that was read from a pivot table is judged by that table's source.
  for (std::size_t id = layout.groups.size(); id < first_table; ++id) {
    if (!precedents.is_needed(id)) continue;
    for (const PivotTable& pivot : contents.pivot_tables) {
      precedents.add(source_areas(engine, contents, pivot), groups.size());
    }
    break;
  }
  std::vector<Area> spills;
  for (const Group& group : groups) {
    if (contents.formulas.find(group.first)->part == Part::dynamic_anchor) {
      spills.push_back(own_area(group));
    }
  }
  // A spill that sorts the results of tables would otherwise put each into every case of the next.
  precedents.add(std::move(spills), first_table);

  std::vector<Area> needed_areas;
  std::vector<Area> left_out;
  for (std::size_t id = 0; id < groups.size(); ++id) {
    (precedents.is_needed(id) ? needed_areas : left_out).push_back(filled_area(groups[id]));
  }
  const CellRanges needed(needed_areas);
  std::erase_if(layout.groups, [&](const Group& each) { return !needed.contains(each.first); });
  std::erase_if(layout.warnings, [&](const Warning& each) { return !needed.overlaps(each.area); });
  std::erase_if(layout.tables, [&](const DataTable& each) { return !needed.overlaps(each.area); });
  return left_out;
}

bool SlicedCells::is_calculated(const Area& area) const {
  if (left_out_.overlaps(area)) {
    if (refuses_) return false;
    const std::lock_guard lock(mutex_);
    if (missed_.empty() || missed_.back() != area) missed_.push_back(area);
  }
  return true;
}

}  // namespace filldown::workbook
