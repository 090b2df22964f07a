#include "model/as_batch.hpp"

#include <algorithm>

#include "engine/batch/batch.hpp"
#include "filldown/dependencies.hpp"

namespace filldown::model {

using namespace geometry;

Recalculator::Result AsBatch::recalculate(std::span<const Value> inputs, const TextTable* texts,
                                          std::uint64_t seed, std::uint64_t number) {
  Recalculation recalculation = request_.options.recalculation;
  if (recalculation.backend != Backend::reference) recalculation.backend = Backend::cpu;
  recalculation.seed = seed;
  recalculation.number = number;
  recalculation.threads = 1;
  groups_ = request_.groups;
  cells_.emplace(request_.cells);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Value value = inputs[i];
    cells_->set(
        request_.inputs[i],
        value.tag != Tag::text
            ? value
            : cells_->own_texts().add(texts->text(static_cast<std::uint32_t>(value.text_id()))));
  }

  constexpr int most_passes = 64;
  bool is_steady = false;
  for (int pass = 0; pass < most_passes && !is_steady; ++pass) {
    calculate(recalculation);
    warnings_.clear();
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      if (outcomes_[i].status == Status::done) continue;
      warnings_.push_back(
          {own_area(groups_[i]), "", "the engine did not calculate it", Warning::Result::error});
    }
    is_steady = adopt_spills();
  }
  outputs_.clear();
  for (const Cell cell : request_.outputs) outputs_.push_back(read_cell(*cells_, cell));
  return {outputs_, cells_->texts(), is_steady && are_outputs_settled(recalculation), warnings_};
}

void AsBatch::calculate(const Recalculation& recalculation) {
  std::size_t size = 0;
  for (const Group& group : groups_) size += group.count;
  numbers_.resize(size);
  tags_.resize(size);
  results_.clear();
  for (std::size_t at = 0; const Group& group : groups_) {
    results_.push_back(
        {std::span(numbers_).subspan(at, group.count), std::span(tags_).subspan(at, group.count)});
    at += group.count;
  }
  outcomes_.assign(groups_.size(), {});
  if (std::ranges::any_of(groups_, finds_cells, &Group::formula)) note_spills();
  engine::run_batch(request_.engine, {groups_, results_, outcomes_}, *cells_, recalculation);
  for (const Group& group : groups_) {
    if (group.fill.spills) for_each_cell(filled_area(group), [&](Cell at) { cells_->set(at, {}); });
  }
  for (std::size_t i = 0; i < groups_.size(); ++i) store(groups_[i], results_[i]);
}

// For `A1#`. The host knows at best how far each array spilled with its own inputs.
void AsBatch::note_spills() {
  for (const Group& group : groups_) {
    for (int i = 0; group.fill.spills && i < group.count; ++i) {
      cells_->set_spill(filled_area(part_of(group, i, 1)));
    }
  }
}

void AsBatch::store(const Group& group, const Results& results) {
  const auto set = [&](Cell cell, Value value) {
    const bool is_new = value.tag == Tag::text && value.text_id() >= Results::first_computed_text;
    cells_->set(cell, is_new ? cells_->own_texts().add(results.text(value, nullptr)) : value);
  };
  for (int i = 0; i < group.count; ++i) set(advanced(group.first, group.direction, i), results[i]);
  if (!group.fill.spills && filled_area(group) == own_area(group)) return;
  for (const ArrayResult& array : results.arrays) {
    const auto [sheet, top, left] = advanced(group.first, group.direction, array.index);
    for (int i = 0; i < std::ssize(array.values); ++i) {
      set({sheet, top + i / array.columns, left + i % array.columns}, array.values[i]);
    }
  }
}

bool AsBatch::adopt_spills() {
  std::vector<Group> groups;
  bool is_steady = true;
  for (std::size_t id = 0; id < groups_.size(); ++id) {
    const Group& group = groups_[id];
    int done = 0;
    for (const ArrayResult& array : results_[id].arrays) {
      if (!group.fill.spills || array.is_blocked) continue;
      if (array.index > done) groups.push_back(part_of(group, done, array.index - done));
      groups.push_back(part_of(group, array.index, 1));
      groups.back().fill = {array.rows, array.columns, true};
      is_steady = is_steady && filled_area(groups.back()) == filled_area(group);
      done = array.index + 1;
    }
    if (done == group.count) continue;
    groups.push_back(part_of(group, done, group.count - done));
    if (group.fill.spills) groups.back().fill = {.spills = true};
    is_steady = is_steady && filled_area(groups.back()) == filled_area(group);
  }
  if (!is_steady) groups_ = std::move(groups);
  return is_steady;
}

bool AsBatch::are_outputs_settled(const Recalculation& recalculation) const {
  std::vector<Area> areas;
  for (const Outcome& outcome : outcomes_) {
    for (const Cycle& cycle : outcome.cycles) {
      if (!cycle.iterated || cycle.converged) continue;
      areas.insert(areas.end(), cycle.areas.begin(), cycle.areas.end());
    }
  }
  if (areas.empty()) return true;
  const std::vector<Area> readers = find_readers(groups_, areas, *cells_, recalculation);
  areas.insert(areas.end(), readers.begin(), readers.end());
  const order::AreaIndex unsettled(areas);
  return std::ranges::none_of(request_.outputs,
                              [&](Cell cell) { return unsettled.id_at(cell) >= 0; });
}

}  // namespace filldown::model
