#include "model/unroll/sheet.hpp"

#include <algorithm>

#include "engine/state.hpp"

namespace filldown::model {
namespace {

using plan::StepKind;

// Each scenario has a copy of a table.
constexpr std::int64_t most_table_cells = 16'384;
constexpr StepId most_steps = 2'000'000;
// Past this, ranges make the steps grow with the square of the cells.
constexpr std::int64_t most_spare_reads = 1'000'000;
constexpr std::int64_t most_reads_of_a_cell = 30;

}  // namespace

Sheet::Sheet(const Slice& its_slice, Steps& its_steps, std::span<const TagSet> input_types)
    : slice(its_slice), steps(its_steps), values_(slice.vertex_count(), pending) {
  for (const TagSet type : input_types) {
    inputs_.push_back(steps.append({StepKind::column, type, static_cast<int>(inputs_.size())}));
  }
}

StepId Sheet::read(Cell cell, Reading reading) {
  ++cells_read_;
  const std::optional<Slice::Source> source = slice.find(cell);
  if (!source) return steps.constant(read_cell(slice.sample(), cell));
  if (source->input >= 0) return inputs_[source->input];
  const StepId value = values_[source->vertex];
  if (value == pending) needs.push_back({source->vertex, reading, branch});
  return value == pending || source->element == 0 ? value
                                                  : elements_[source->vertex][source->element];
}

std::optional<std::vector<StepId>> Sheet::read_varying(std::span<const Area> areas, Reading reading,
                                                       std::vector<Cell>& cells) {
  for (const Area& area : areas) slice.list(area, cells);
  if (areas.size() > 1) std::ranges::sort(cells, geometry::ReadingOrder());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  std::vector<StepId> values;
  for (const Cell cell : cells) values.push_back(read(cell, reading));
  if (std::ranges::count(values, pending) > 0) return std::nullopt;
  return values;
}

HeldRange Sheet::hold(const Place& place) const {
  BufferPool& buffers = slice.request().engine.buffers;
  return place.is_turned ? HeldRange::turned(slice.sample(), place.area, buffers)
                         : HeldRange(slice.sample(), place.area, buffers);
}

StepId Sheet::range(const Place& place, Reading reading) {
  if (const auto known = ranges_.find(place.key()); known != ranges_.end()) return known->second;
  std::vector<Cell> cells;
  const std::optional<std::vector<StepId>> varying = read_varying({&place.area, 1}, reading, cells);
  if (!varying) return pending;

  StepId result = unsuited;
  const auto is_constant = [&](StepId id) { return steps.value_of(id).has_value(); };
  if (cells.empty() || (!is_iterating && std::ranges::all_of(*varying, is_constant))) {
    result = steps.window(hold(place));
    const kernel::Range held = steps.windows.back().range();
    // It may have been copied, and may be searched.
    cells_read_ += std::int64_t{held.used_rows} * held.used_columns / 16;
  } else if (geometry::cell_count(place.area) <= most_table_cells) {
    const Area seen = place.seen();
    plan::Step table = {StepKind::table, TagSet::none, seen.rows};
    geometry::for_each_cell({0, 0, 0, seen.rows, seen.columns}, [&](Cell at) {
      table.operands.push_back(read(place.at(at.row, at.column), reading));
    });
    result = steps.shared(std::move(table));
  }
  if (cells.empty() || !is_iterating) ranges_.emplace(place.key(), result);
  return result;
}

StepId Sheet::flat(const index::Order& order, const std::vector<StepId>& windows, int part) {
  std::vector<StepId>& parts = indexes_[{order.recipe, order.settings, windows}];
  if (!parts.empty()) return parts[part];
  std::vector<index::Operand> operands;
  for (const StepId id : windows) {
    const kernel::Range range = steps.windows[steps[id].slot].range();
    operands.push_back({true, {range, 0, range.rows, 0, 0}});
    cells_read_ += range.used_rows;
  }
  Engine::State& engine = slice.request().engine;
  const auto built = std::make_shared<const index::Index>(order.recipe->build(
      {operands, order.settings, 1, steps.texts(), engine.threads, engine.buffers}));
  for (int i = 0; i < std::ssize(built->parts); ++i) parts.push_back(steps.flat({built, i}));
  return parts[part];
}

void Sheet::set(int vertex, StepId value, std::vector<StepId> elements) {
  values_[vertex] = value;
  if (!elements.empty()) elements_[vertex] = std::move(elements);
}

bool Sheet::is_exhausted() const {
  return steps.size() > most_steps ||
         cells_read_ > most_spare_reads + most_reads_of_a_cell * slice.vertex_count();
}

}  // namespace filldown::model
