#include "engine/batch.hpp"

#include <algorithm>

#include "engine/by_cell.hpp"
#include "engine/formula.hpp"
#include "engine/geometry.hpp"
#include "engine/results.hpp"
#include "engine/sequence.hpp"
#include "plan/reordering.hpp"
#include "plan/shape.hpp"

namespace filldown::engine {
namespace {

// Far past Excel's rows, and far from overflow when an offset is added.
constexpr int most_rows = 1 << 30;

std::string_view first_fault(const Batch& batch) {
  if (batch.results.size() != batch.groups.size()) return "there is not one Results for each group";
  for (int i = 0; i < batch.size(); ++i) {
    if (const std::string_view fault = fault_in(batch.groups[i]); !fault.empty()) return fault;
    const Results& results = batch.results[i];
    if (std::min(std::ssize(results.numbers), std::ssize(results.tags)) < batch.groups[i].count) {
      return "a group has more cells than its results have room for";
    }
  }
  return {};
}

void refuse(const Batch& batch, std::string_view fault) {
  for (Outcome& outcome : batch.outcomes)
    outcome = {.status = Status::invalid, .message = std::string(fault)};
}

// Whether the evaluator would scan a group's long ranges sooner than a plan could be made, and with
// the same result.
bool is_brief(const Group& group, Backend backend) {
  constexpr int most_cells = 32;
  constexpr std::int64_t most_cells_read = 4096;
  if (backend == Backend::opencl || group.count > most_cells) return false;
  const syntax::Ast& ast = compiled(group).ast;
  std::int64_t cells_read = 0;
  for (const Reference& read : ast.references) {
    const Area swept = plan::swept_area(read, group.first, group.direction, group.count);
    cells_read += std::int64_t{swept.rows} * swept.columns * group.count;
  }
  return cells_read <= most_cells_read && !plan::may_reorder(ast, group.first, group.direction);
}

// Such a group needs neither an overlay nor a plan, and so no memory.
bool is_quick(const Batch& batch, const Recalculation& recalculation) {
  if (batch.size() != 1) return false;
  const Group& group = batch.groups.front();
  const auto is_own = [&](const Reference& read) { return reaches(read, group, area_of(group)); };
  const Backend backend = recalculation.backend;
  return (!wants_plan(group, backend) || is_brief(group, backend)) && !compiled(group).is_dynamic &&
         std::ranges::none_of(compiled(group).ast.precedents, is_own);
}

BackendReason reason_without_plan(const Group& group, Backend asked) {
  if (asked == Backend::cpu || asked == Backend::reference) return BackendReason::requested;
  return compiled(group).may_give_array || (wants_plan(group, asked) && !is_brief(group, asked))
             ? BackendReason::no_kernel
             : BackendReason::too_little_work;
}

void calculate(Engine::State& engine, const Batch& batch, const Cells& cells,
               const Recalculation& recalculation, const Watch& watch) {
  if (const std::string_view fault = first_fault(batch); !fault.empty())
    return refuse(batch, fault);
  for (int i = 0; i < batch.size(); ++i) {
    reset(batch.results[i]);
    batch.outcomes[i].backend_reason = reason_without_plan(batch.groups[i], recalculation.backend);
    if (recalculation.backend == Backend::reference) batch.outcomes[i].backend = Backend::reference;
  }

  TextSpace texts(cells.texts(), &engine.text_facts, &engine.buffers);
  if (is_quick(batch, recalculation)) {
    Call call = {engine, cells, texts, recalculation, watch};
    const Ending ending =
        run_by_cell(call, batch.groups[0], {&batch.results[0], &batch.outcomes[0]});
    batch.outcomes[0].status = ending.status;
    batch.outcomes[0].area = ending.area;
  } else {
    Overlay overlay(cells, batch);
    if (overlay.find_overlap()) return refuse(batch, "two groups of the batch share a cell");
    Call call = {engine, overlay, texts, recalculation, watch};
    run_in_sequence(call, overlay, batch);
  }
  for (int i = 0; i < batch.size(); ++i) {
    if (batch.outcomes[i].status == Status::done) {
      publish_texts(batch.results[i], batch.groups[i].count, texts, engine.threads);
    }
  }
}

}  // namespace

std::string_view fault_in(const Group& group) {
  if (FormulaAccess::is_empty(group.formula)) return "a group's formula was moved from";
  const Cell first = group.first;
  const bool down = group.direction == Direction::down;
  const bool fits = first.sheet >= 0 && first.row >= 0 && first.column >= 0 && group.count >= 0 &&
                    (down ? group.count : 1) <= most_rows - first.row &&
                    (down ? 1 : group.count) <= max_columns - first.column;
  return fits ? "" : "a group does not lie on the sheet";
}

void run_batch(Engine::State& engine, const Batch& batch, const Cells& cells,
               const Recalculation& recalculation, const Watch& watch) {
  const auto void_results = [&](bool all) {
    for (int i = 0; i < std::ssize(batch.results); ++i) {
      if (i >= batch.size()) {
        make_void(batch.results[i], 0);
      } else if (all || batch.outcomes[i].status != Status::done) {
        make_void(batch.results[i], batch.groups[i].count);
        // The host may try again under the same version, with other inputs.
        if (batch.results[i].version.identity != 0) engine.device.forget_residents();
      }
    }
  };
  try {
    calculate(engine, batch, cells, recalculation, watch);
  } catch (...) {
    void_results(true);
    throw;
  }
  void_results(false);
}

}  // namespace filldown::engine
