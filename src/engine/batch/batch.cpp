#include "engine/batch/batch.hpp"

#include <algorithm>

#include "base/version_digest.hpp"
#include "engine/api/formula.hpp"
#include "engine/batch/by_cell.hpp"
#include "engine/batch/policy.hpp"
#include "engine/batch/results.hpp"
#include "engine/batch/sequence.hpp"
#include "eval/evaluator.hpp"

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

// Such a group needs neither an overlay nor a plan, and so no memory.
bool is_quick(const Batch& batch, const Recalculation& recalculation, const Watch& watch) {
  if (batch.size() != 1 || watch.progress != nullptr) return false;
  const Group& group = batch.groups.front();
  const Area own = order::own_area(group);
  return !wants_plan(group, recalculation.backend) && !compiled(group).finds_cells &&
         !group.fill.spills && order::filled_area(group) == own &&
         !order::reaches(group.formula, own, own);
}

// Backend::opencl waits for builds, and one program for many kernels is much the quickest.
void build_together(Engine::State& engine, const Batch& batch, const Cells& cells,
                    const Watch& watch) {
  VersionDigest digest;
  for (const Group& group : batch.groups) {
    digest.add(compiled(group).identity).add(group.first.sheet).add(order::line_of(group));
    digest.add(order::start_of(group)).add(group.count);
  }
  if (engine.prepared.find(digest.version())) return;
  std::vector<Outcome> ignored(batch.groups.size());
  std::vector<const plan::Stage*> stages;
  const std::vector<Rehearsed> plans =
      rehearse(engine, {batch.groups, batch.results, ignored}, cells, Backend::opencl);
  for (const Rehearsed& each : plans) {
    for (const plan::Stage* stage : each.plan->kernel_stages()) stages.push_back(stage);
  }
  engine.device.prepare(stages, watch.cancelled);
  engine.prepared.keep(digest.version(), true);
}

// A guess at whether a group's results will all be numbers: that they are what the host holds.
bool holds_other_values(const Cells& cells, const Group& group) {
  const auto is_other = [](Tag tag) { return tag != Tag::number && tag != Tag::blank; };
  if (group.direction == Direction::across) return is_other(cells.lone_value(group.first).tag);
  const Chunk chunk = cells.chunk(group.first);
  const int at = group.first.row - chunk.first_row;
  return chunk.tags != nullptr && at >= 0 && at < chunk.rows &&
         std::any_of(chunk.tags + at, chunk.tags + std::min(at + group.count, chunk.rows),
                     is_other);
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

  TextSpace texts(cells.texts(), &engine.text_facts, &engine.buffers, recalculation.now);
  std::uint64_t cell_count = 0;
  for (const Group& group : batch.groups) cell_count += group.count;
  const std::int64_t budget = budget_for(cell_count, recalculation);
  texts.budget().set_limit(budget);
  eval::Memories memories(budget / 2);
  eval::Memories* const shared = recalculation.backend != Backend::reference ? &memories : nullptr;
  if (is_quick(batch, recalculation, watch)) {
    Call call = {engine, cells, texts, recalculation, watch, shared};
    const Ending ending =
        run_by_cell(call, batch.groups[0], {&batch.results[0], &batch.outcomes[0]});
    batch.outcomes[0].status = ending.status;
    batch.outcomes[0].area = ending.area;
  } else {
    order::Graph graph(batch.groups);
    if (graph.has_overlap()) return refuse(batch, "two groups of the batch share a cell");
    if (recalculation.backend == Backend::opencl && batch.size() > 1 &&
        watch.rehearsal == nullptr) {
      build_together(engine, batch, cells, watch);
    }
    Overlay overlay(cells, batch, graph, texts.budget(), memories);
    Call call = {engine, overlay, texts, recalculation, watch, shared};
    run_in_sequence(call, overlay, batch, graph);
  }
  for (int i = 0; i < batch.size(); ++i) {
    if (batch.outcomes[i].status == Status::done && !batch.results[i].is_intermediate) {
      publish_texts(batch.results[i], batch.groups[i].count, texts, engine.threads);
    }
  }
}

}  // namespace

std::int64_t budget_for(std::uint64_t cells, const Recalculation& recalculation) {
  // An ordinary text in every cell must not use the budget up.
  constexpr std::uint64_t bytes_for_a_cell = 64;
  return static_cast<std::int64_t>(std::min(recalculation.memory_bytes, std::uint64_t{1} << 56U) +
                                   bytes_for_a_cell * cells);
}

std::string_view fault_in(const Group& group) {
  if (FormulaAccess::is_empty(group.formula)) return "a group's formula was moved from";
  const Cell first = group.first;
  const bool down = group.direction == Direction::down;
  const bool fits = first.sheet >= 0 && first.row >= 0 && first.column >= 0 && group.count >= 0 &&
                    (down ? group.count : 1) <= most_rows - first.row &&
                    (down ? 1 : group.count) <= max_columns - first.column;
  if (!fits) return "a group does not lie on the sheet";
  const auto [rows, columns, spills] = group.fill;
  const bool can_fill = rows >= 1 && columns >= 1 && rows <= most_rows - first.row &&
                        columns <= max_columns - first.column &&
                        std::int64_t{rows} * columns <=
                            std::max<std::int64_t>(compiled(group).ast.limits.array_cells, 1);
  if (!can_fill && group.count > 0) return "a group cannot fill so many cells";
  return group.count <= 1 || (rows == 1 && columns == 1) ? ""
                                                         : "only a group of one cell may fill more";
}

std::vector<Rehearsed> rehearse(Engine::State& engine, const Batch& batch, const Cells& cells,
                                Backend backend) {
  int longest = 0;
  for (const Group& group : batch.groups) {
    if (fault_in(group).empty()) longest = std::max(longest, group.count);
  }
  // Nothing is calculated, so all groups can share these. Only the tags are read.
  const std::shared_ptr<double[]> numbers = engine.buffers.take<double>(longest);
  std::vector<Tag> plain(longest, Tag::number);
  std::vector<Tag> mixed(longest, Tag::error);
  std::vector<Results> results;
  for (const Group& group : batch.groups) {
    const bool is_mixed = fault_in(group).empty() && holds_other_values(cells, group);
    const bool is_intermediate =
        !batch.results.empty() && batch.results[results.size()].is_intermediate;
    results.push_back({.numbers = {numbers.get(), plain.size()},
                       .tags = is_mixed ? mixed : plain,
                       .is_intermediate = is_intermediate});
  }

  std::vector<Rehearsed> plans;
  run_batch(engine, {batch.groups, results, batch.outcomes}, cells, {backend},
            {.rehearsal = &plans});
  std::erase_if(plans, [](const Rehearsed& one) { return one.plan->kernel_stages().empty(); });
  return plans;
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
  } catch (const Budget::Exceeded&) {
    void_results(true);
    throw eval::refusal_at(batch.groups.front().first, recalculation);
  } catch (...) {
    void_results(true);
    throw;
  }
  void_results(false);
}

}  // namespace filldown::engine
