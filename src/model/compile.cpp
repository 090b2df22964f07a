#include <algorithm>
#include <map>
#include <set>

#include "engine/batch/batch.hpp"
#include "model/state.hpp"
#include "syntax/ast.hpp"

namespace filldown {
namespace model {
namespace {

using namespace geometry;

// Row by row. `role` is for messages.
Expected<std::vector<Cell>> cells_in(std::span<const Area> areas, const std::string& role) {
  std::vector<Cell> cells;
  for (const Area& area : areas) {
    if (is_empty(area) || area.sheet < 0 || intersection(area, whole_sheet(area.sheet)) != area) {
      return Diagnostic{Diagnostic::Cause::limit, "an " + role + " does not lie on a sheet"};
    }
    if (std::ssize(cells) + cell_count(area) > max_rows) {
      return Diagnostic{Diagnostic::Cause::limit,
                        "a model may have at most 1,048,576 " + role + " cells"};
    }
    for (int row = area.row; row < end_row(area); ++row) {
      for_each_cell({area.sheet, row, area.column, 1, area.columns},
                    [&](Cell cell) { cells.push_back(cell); });
    }
  }
  return cells;
}

Expected<std::vector<Group>> without_inputs(std::span<const Group> groups,
                                            std::span<const Area> inputs) {
  const order::AreaIndex index(inputs);
  if (index.has_overlap()) return Diagnostic{.message = "a cell is an input twice"};
  std::vector<Group> parts;
  for (const Group& group : groups) {
    if (const std::string_view fault = engine::fault_in(group); !fault.empty()) {
      return Diagnostic{.message = std::string(fault)};
    }
    const bool is_met = group.count > 0 && index.meets(filled_area(group));
    if (is_met && filled_area(group) != own_area(group)) {
      return Diagnostic{.message = "a part of an array cannot be an input"};
    }
    int first = 0;
    for (int i = is_met ? 0 : group.count; i <= group.count; ++i) {
      if (i < group.count && index.id_at(advanced(group.first, group.direction, i)) < 0) continue;
      if (i > first) parts.push_back(part_of(group, first, i - first));
      first = i + 1;
    }
  }
  return parts;
}

std::optional<Diagnostic> refusal_in(std::span<const Outcome> outcomes) {
  for (const Outcome& outcome : outcomes) {
    if (outcome.status == Status::invalid) return Diagnostic{.message = outcome.message};
    if (outcome.status != Status::cycle) continue;
    const Reference cell = {
        {outcome.area.row}, {outcome.area.column}, {outcome.area.row}, {outcome.area.column}};
    return Diagnostic{.message = syntax::to_text(cell, {}) + " depends on itself"};
  }
  return std::nullopt;
}

}  // namespace
}  // namespace model

Expected<CompiledModel> Engine::compile_model(std::span<const Group> groups, const Cells& cells,
                                              std::span<const Area> inputs,
                                              std::span<const Area> outputs,
                                              const ModelOptions& options) {
  auto input_cells = model::cells_in(inputs, "input");
  if (!input_cells) return input_cells.diagnostic();
  auto output_cells = model::cells_in(outputs, "output");
  if (!output_cells) return output_cells.diagnostic();
  auto parts = model::without_inputs(groups, inputs);
  if (!parts) return parts.diagnostic();

  auto state = std::make_shared<CompiledModel::State>(
      model::Request{*state_, *std::move(parts), cells, *std::move(input_cells),
                     *std::move(output_cells), options});
  if (options.obstacles.empty() && options.recalculation.backend != Backend::reference) {
    const model::Slice& slice = state->slice.emplace(state->request);
    if (auto refusal = model::refusal_in(slice.outcomes())) return *refusal;
    std::vector<TagSet> types;
    // What folds for these types is read from the sample, so that must be of them too.
    for (const Value& value : slice.sample_inputs()) types.push_back(only(value.tag));
    state->lanes.emplace(slice, std::move(types));
  }
  return CompiledModel(std::move(state));
}

CompiledModel::CompiledModel(std::shared_ptr<State> state) : state_(std::move(state)) {}

std::span<const Cell> CompiledModel::inputs() const { return state_->request.inputs; }
std::span<const Cell> CompiledModel::outputs() const { return state_->request.outputs; }

void CompiledModel::share(std::int32_t threads, const std::function<void()>& work) const {
  ThreadPool& pool = state_->request.engine.threads;
  pool.together(threads > 0 ? threads : pool.size(), work);
}

const model::Lanes& CompiledModel::State::general_lanes() {
  std::call_once(has_general_, [&] {
    general_.emplace(*slice, std::vector(request.inputs.size(), TagSet::any));
  });
  return *general_;
}

std::unique_ptr<Recalculator> CompiledModel::State::take_recalculator() {
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    std::unique_ptr<Recalculator> latest = std::move(idle_.back());
    idle_.pop_back();
    return latest;
  }
  if (request.options.recalculator) return request.options.recalculator();
  return std::make_unique<model::AsBatch>(request);
}

void CompiledModel::State::give_back(std::unique_ptr<Recalculator> recalculator) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(recalculator));
}

}  // namespace filldown
