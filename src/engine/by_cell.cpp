#include "engine/by_cell.hpp"

#include <algorithm>

#include "engine/execution.hpp"
#include "engine/formula.hpp"
#include "engine/geometry.hpp"
#include "eval/evaluator.hpp"
#include "plan/reordering.hpp"
#include "plan/shape.hpp"

namespace filldown::engine {
namespace {

using Place = Overlay::Place;
using Progress = Overlay::Progress;

// Which cells a formula waits for: all that it names, or only those that it turns out to read.
enum class Wait : std::uint8_t { for_named, for_read };

Ending run_cells(Call& call, const Group& group, const Destination& destination, Wait wait) {
  const syntax::Ast& ast = compiled(group).ast;
  TextScope texts(call.texts, ast.dialect);
  eval::Evaluator evaluator(ast, call.cells, texts, call.engine.buffers, call.recalculation);
  if (wait == Wait::for_read) evaluator.read_on_demand();
  for (int i = 0; i < group.count; ++i) {
    if (call.is_cancelled()) return {Status::cancelled};
    ArrayResult array;
    const Value value = evaluator.result(plan::advanced(group.first, group.direction, i), array);
    if (evaluator.needed()) return {Status::needs_cells, *evaluator.needed()};
    destination.numbers()[i] = texts.keep(value).number;
    destination.tags()[i] = value.tag;
    if (!array.values.empty()) {
      for (Value& element : array.values) element = texts.keep(element);
      array.index = destination.first + i;
      destination.results->arrays.push_back(std::move(array));
    }
    texts.clear();
  }
  return {};
}

// A cell that reads no pending one must have the bits that it has as a span of its own.
Ending run_one(Call& call, const Batch& batch, Place place, Wait wait) {
  const Group cell = part_of(batch.groups[place.group], place.index, 1);
  const Formula::Compiled& formula = compiled(cell);
  Outcome ignored;
  const Destination destination = {&batch.results[place.group], &ignored, place.index};
  if (wait == Wait::for_named && call.recalculation.backend == Backend::cpu && !formula.is_light &&
      !formula.may_give_array && plan::may_reorder(formula.ast, cell.first, cell.direction) &&
      starts_on_sheet(cell)) {
    if (const auto ending = run_plan(call, {&cell, 1}, {&destination, 1}, {})) return *ending;
  }
  return run_cells(call, cell, destination, wait);
}

std::optional<Place> pending_precedent(const Overlay& overlay, const Group& group, Cell own) {
  for (const Reference& reference : compiled(group).ast.precedents) {
    Area area = resolve(reference, own);
    do {
      if (const std::optional<Place> pending = overlay.first_pending(area)) return pending;
    } while (++area.sheet <= reference.last_sheet && !is_empty(area));
  }
  return std::nullopt;
}

// Depth first, on a stack of its own, because a chain may be as long as a column.
Ending settle(Call& call, Overlay& overlay, const Batch& batch, std::vector<Place>& path,
              Wait wait) {
  while (!path.empty()) {
    const Place place = path.back();
    const Group& group = batch.groups[place.group];
    overlay.set_progress(place, Progress::started);
    const Cell own = plan::advanced(group.first, group.direction, place.index);
    std::optional<Place> next =
        wait == Wait::for_named ? pending_precedent(overlay, group, own) : std::nullopt;
    if (!next) {
      const Ending ending = run_one(call, batch, place, wait);
      if (ending.is_done()) {
        overlay.set_progress(place, Progress::done);
        path.pop_back();
        continue;
      }
      if (ending.status == Status::needs_cells) next = overlay.first_pending(ending.area);
      if (!next) return ending;
    }
    if (batch.outcomes[next->group].status != Status::done) return {Status::skipped};
    if (overlay.progress(*next) == Progress::started) {
      return {Status::cycle, area_of(part_of(batch.groups[next->group], next->index, 1))};
    }
    path.push_back(*next);
  }
  return {};
}

}  // namespace

Ending run_by_cell(Call& call, const Group& group, const Destination& destination) {
  if (call.watch.rehearsal != nullptr) return {};
  return run_cells(call, group, destination, Wait::for_named);
}

Ending run_in_cell_order(Call& call, Overlay& overlay, const Batch& batch,
                         std::span<const int> groups) {
  if (call.watch.rehearsal != nullptr) return {};
  // One cell is never worth a launch.
  Recalculation on_cpu = call.recalculation;
  if (on_cpu.backend != Backend::reference) on_cpu.backend = Backend::cpu;
  Call local = {call.engine, call.cells, call.texts, on_cpu, call.watch};
  std::vector<Place> path;
  const auto settle_from = [&](Place start, Wait wait) {
    path.assign(1, start);
    const Ending ending = settle(local, overlay, batch, path, wait);
    for (const Place place : path) overlay.set_progress(place, Progress::waiting);
    return ending;
  };
  for (const int group : groups) {
    for (int index = 0; index < batch.groups[group].count; ++index) {
      if (overlay.progress({group, index}) == Progress::done) continue;
      Ending ending = settle_from({group, index}, Wait::for_named);
      // As in Excel, a branch that is not taken closes no cycle.
      if (ending.status == Status::cycle) ending = settle_from({group, index}, Wait::for_read);
      if (!ending.is_done()) return ending;
    }
  }
  for (const int group : groups) {
    std::ranges::sort(batch.results[group].arrays, {}, &ArrayResult::index);
  }
  return {};
}

}  // namespace filldown::engine
