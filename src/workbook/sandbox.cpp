#include "workbook/sandbox.hpp"

#include <algorithm>
#include <utility>

#include "workbook/precision.hpp"

namespace filldown::workbook {
namespace {

constexpr std::size_t spare_texts = 1024;

}  // namespace

Sandbox::Sandbox(Engine& engine, const Snapshot& start, std::vector<Area> outputs)
    : engine_(engine),
      start_(start),
      outputs_(std::move(outputs)),
      wanted_(outputs_),
      recalculation_(start.recalculation) {
  // One scenario is too little work to share out, or to wait for a driver.
  recalculation_.threads = 1;
  if (recalculation_.backend != Backend::reference) recalculation_.backend = Backend::cpu;
}

void Sandbox::calculate(std::span<const Value> values, const TextTable* texts, std::uint64_t seed,
                        std::uint64_t number) {
  recalculation_.seed = seed;
  recalculation_.number = number;
  wanted_before_ = wanted_.size();
  while (true) {
    const bool is_new = !std::exchange(is_reusable_, false);
    if (is_new) {
      copy_start();
    } else {
      for (const Area& area : varying_) rewind(area);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Cell cell = start_.inputs[i];
      const Value value = contents_->texts.adopt(values[i], texts);
      contents_->grid.set(cell, at_precision(*contents_, cell, value));
      contents_->changes.areas.push_back(area_of(cell));
    }
    report_ = calculator_->recalculate(engine_, recalculation_, {});
    if (is_new) most_texts_ = 2 * std::size_t{contents_->texts.size()} + spare_texts;

    const std::vector<Area> missed = calculator_->take_missed();
    if (missed.empty()) break;
    wanted_.insert(wanted_.end(), missed.begin(), missed.end());
  }
  is_reusable_ = can_rewind();
}

void Sandbox::copy_start() {
  calculator_.reset();
  contents_ = copy_of(*start_.contents);
  calculator_.emplace(*contents_, engine_, start_, wanted_);
  std::vector<Area> inputs;
  for (const Cell cell : start_.inputs) inputs.push_back(area_of(cell));
  varying_ = calculator_->reach_of(engine_, std::move(inputs));
}

bool Sandbox::can_rewind() const {
  return calculator_->is_steady() && contents_->blocked_spills == start_.contents->blocked_spills &&
         contents_->texts.size() <= most_texts_;
}

bool Sandbox::any_output_in(std::span<const Area> areas) const {
  if (areas.empty()) return false;
  const CellRanges cells(areas);
  return std::ranges::any_of(outputs_, [&](const Area& output) { return cells.overlaps(output); });
}

bool Sandbox::is_settled() {
  const std::span<const Area> unsettled = calculator_->unsettled();
  if (unsettled.empty()) return true;
  return !any_output_in(unsettled) &&
         !any_output_in(calculator_->dependents(engine_).of(unsettled));
}

bool Sandbox::has_unknown_outputs() const { return any_output_in(contents_->unknown); }

std::int64_t Sandbox::varying_cells() const {
  std::int64_t cells = 0;
  for (const Area& area : varying_) cells += cell_count(area);
  return cells;
}

}  // namespace filldown::workbook
