// What a workbook's formulas read, as its user sees it.

#include <algorithm>
#include <set>
#include <tuple>

#include "workbook/calculator.hpp"
#include "workbook/stand_in.hpp"
#include "workbook/state.hpp"

namespace filldown {
namespace workbook {
namespace {

/// How far a label may stand from its cell.
constexpr std::int32_t label_reach = 8;
constexpr std::int64_t longest_list = 30;

/// All that a group may come to fill.
Area room_of(const Group& group) {
  const auto [sheet, row, column] = group.first;
  return group.fill.spills ? Area{sheet, row, column, max_rows - row, max_columns - column}
                           : filled_area(group);
}

auto place_of(const Area& area) {
  return std::tuple(area.sheet, area.row, area.column, area.rows, area.columns);
}

class Outliner {
 public:
  Outliner(const Workbook& book, const Contents& contents, std::vector<Group> groups)
      : book_(book), contents_(contents), groups_(std::move(groups)) {
    std::vector<Area> filled;
    std::vector<Area> extents;
    for (const Group& group : groups_) filled.push_back(filled_area(group));
    for (std::int32_t sheet = 0; sheet < contents.catalog.sheet_count(); ++sheet) {
      extents.push_back(contents.grid.extent(sheet));
    }
    for (const Area& area : filled) extents[area.sheet] = hull(extents[area.sheet], area);
    for (const Group& group : groups_) {
      for (const Area& area : areas_read(group)) {
        if (area.sheet < 0 || area.sheet >= std::ssize(extents)) continue;
        const Area used = intersection(area, extents[area.sheet]);
        if (!is_empty(used)) named_.push_back(used);
      }
    }
    std::ranges::sort(named_, {}, place_of);
    named_.erase(std::unique(named_.begin(), named_.end()), named_.end());
    formulas_ = CellRanges(filled);
    read_ = CellRanges(named_);
  }

  Outline find() && {
    add_names();
    for (const Area& area : named_) {
      const Value last =
          contents_.grid.value({area.sheet, end_row(area) - 1, end_column(area) - 1});
      const bool has_number =
          last.tag == Tag::number || contents_.grid.value(first_cell(area)).tag == Tag::number;
      if (has_number && !formulas_.overlaps(area)) add_input(area);
    }
    for (const Group& group : groups_) {
      const Area area = filled_area(group);
      const Area last = filled_area(part_of(group, group.count - 1, 1));
      if (draws_random_numbers(group.formula)) {
        add(outline_.random, area);
      } else if (!read_.overlaps(last) && contents_.grid.value(first_cell(last)).tag != Tag::text) {
        add(outline_.outputs, read_.overlaps(area) ? last : area);
      }
    }
    for (auto* items : {&outline_.inputs, &outline_.random, &outline_.outputs}) {
      std::ranges::stable_sort(*items, {}, [](const Outline::Item& item) {
        return std::tuple(item.name.empty(), cell_count(item.area) > 1, place_of(item.area));
      });
    }
    return std::move(outline_);
  }

 private:
  void add_names() {
    std::vector<Area> random_areas;
    for (const Group& group : groups_) {
      if (draws_random_numbers(group.formula)) random_areas.push_back(filled_area(group));
    }
    const CellRanges random(random_areas);
    for (const auto& [key, defined] : contents_.catalog.names()) {
      // Excel's own, such as the print area.
      if (key.first.starts_with("_xl")) continue;
      std::string name = defined.name;
      if (defined.sheet != DefinedName::global) {
        name = quote_sheet(contents_.catalog.sheet_name(defined.sheet)) + '!' + name;
      }
      const Expected<Target> target = book_.find_target(name);
      if (!target) continue;
      const Area& area = target->area;
      if (!target->constant.empty()) {
        outline_.inputs.push_back({{}, std::move(name)});
      } else if (formulas_.overlaps(area)) {
        add(random.overlaps(area) ? outline_.random : outline_.outputs, area, std::move(name));
      } else if (read_.overlaps(area)) {
        add(outline_.inputs, area, std::move(name));
      }
    }
  }

  /// A short list of numbers with a label each is so many inputs.
  void add_input(const Area& area) {
    if (cell_count(area) > longest_list) return add(outline_.inputs, area);
    std::vector<Cell> numbers;
    for_each_cell(area, [&](Cell cell) {
      if (contents_.grid.value(cell).tag == Tag::number) numbers.push_back(cell);
    });
    const auto has_label = [&](Cell cell) {
      return cell.column > 0 &&
             contents_.grid.value(advanced(cell, Direction::across, -1)).tag == Tag::text;
    };
    if (!std::ranges::all_of(numbers, has_label)) return add(outline_.inputs, area);
    for (const Cell cell : numbers) add(outline_.inputs, area_of(cell));
  }

  /// Unless an item starts in the same cell.
  void add(std::vector<Outline::Item>& items, const Area& area, std::string name = {}) {
    if (!starts_.insert(first_cell(area)).second && name.empty()) return;
    const bool is_column = area.rows > area.columns;
    std::string label =
        text_before(first_cell(area), is_column ? Direction::down : Direction::across);
    if (label.empty()) {
      label = text_before(first_cell(area), is_column ? Direction::across : Direction::down);
    }
    items.push_back({area, std::move(name), std::move(label)});
  }

  std::string text_before(Cell cell, Direction direction) const {
    for (std::int32_t distance = 1; distance <= label_reach; ++distance) {
      const Cell other = advanced(cell, direction, -distance);
      if (other.row < 0 || other.column < 0) break;
      CellValue value = book_.value(other);
      if (auto* text = std::get_if<std::string>(&value)) return std::move(*text);
    }
    return {};
  }

  const Workbook& book_;
  const Contents& contents_;
  std::vector<Group> groups_;
  /// What the groups name, cut down to the used cells.
  std::vector<Area> named_;
  CellRanges read_;
  CellRanges formulas_;
  std::set<Cell, ReadingOrder> starts_;
  Outline outline_;
};

}  // namespace
}  // namespace workbook

Sources Workbook::sources(Engine& engine, std::span<const Area> areas) {
  using namespace workbook;
  const Contents& contents = state_->model.contents();
  const Layout& whole = calculator_of(*state_).layout(engine);
  Layout needed = whole;
  slice(needed, contents, engine, areas);
  std::vector<Group> groups = with_stand_ins(contents, engine, needed);

  Sources sources = {{areas.begin(), areas.end()}, {}, needed.warnings};
  sources.is_everything = std::ranges::any_of(groups, finds_cells, &Group::formula);
  if (sources.is_everything) {
    groups = whole.groups;
    for (std::int32_t sheet = 0; sheet < contents.catalog.sheet_count(); ++sheet) {
      sources.areas.push_back(whole_sheet(sheet));
    }
  }
  for (const Group& group : groups) {
    for (const Area& area : areas_read(group)) sources.areas.push_back(area);
  }
  for (const Group& group : groups) {
    // A slice keeps every spill, needed or not.
    const auto is_met = [&](const Area& area) { return overlap(area, room_of(group)); };
    if (draws_random_numbers(group.formula) &&
        (!group.fill.spills || std::ranges::any_of(sources.areas, is_met))) {
      sources.random.push_back(filled_area(group));
    }
    for (const Area& area : areas) {
      const Area common = intersection(area, own_area(group));
      if (is_empty(common)) continue;
      const Cell cell = first_cell(common);
      const std::int32_t index = cell.row - group.first.row + cell.column - group.first.column;
      if (std::ranges::count(areas_read(part_of(group, index, 1)), area_of(cell)) > 0) {
        sources.self_reading.push_back(cell);
      }
    }
  }
  return sources;
}

Outline Workbook::outline(Engine& engine) {
  using namespace workbook;
  const Contents& contents = state_->model.contents();
  const Layout& layout = calculator_of(*state_).layout(engine);
  return Outliner(*this, contents, with_stand_ins(contents, engine, layout)).find();
}

}  // namespace filldown
