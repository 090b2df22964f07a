// Calculating a batch, and reading what came of it.

#include <algorithm>
#include <cstddef>

#include "c_api/handles.hpp"
#include "c_api/host.hpp"
#include "c_api/values.hpp"

using namespace filldown;
using namespace filldown::c_api;

namespace {

// Arrays are lent as they are.
static_assert(sizeof(filldown_value) == sizeof(Value) &&
              offsetof(filldown_value, tag) == offsetof(Value, tag));

filldown_batch& ready(filldown_batch* batch) {
  if (required(batch, "the batch").is_in_job) refuse("the batch", "is in a job; wait for it first");
  batch->forget_run();
  return *batch;
}

const filldown_batch& ended(const filldown_batch* batch, std::size_t group) {
  if (group >= required(batch, "the batch").groups.size()) refuse("the batch", "has no such group");
  if (batch->outcomes.empty()) refuse("the batch", "has not been calculated");
  return *batch;
}

Group group_of(const filldown_group& x) {
  if (x.reserved != 0) refuse("filldown_group", "sets its reserved field");
  if (x.count < 0) refuse("a group's count", "is negative");
  return {required(x.formula, "a group's formula").formula, from_c(x.first), x.count,
          enumerator(x.direction, Direction::across, "a group's direction"),
          Fill{x.fill_rows != 0 ? x.fill_rows : 1, x.fill_columns != 0 ? x.fill_columns : 1,
               x.spills != 0}};
}

struct Ending {
  filldown_status status;
  const char* message;
};

Ending ending_of(const Outcome& outcome) {
  switch (outcome.status) {
    case Status::done: return {FILLDOWN_OK, ""};
    case Status::needs_cells: return {FILLDOWN_NEEDS_CELLS, "a group needs cells to be calculated"};
    case Status::cycle: return {FILLDOWN_CYCLE, "a cell depends on itself"};
    case Status::skipped: return {FILLDOWN_SKIPPED, "a group reads one that was not calculated"};
    case Status::cancelled: return {FILLDOWN_CANCELLED, "the batch was cancelled"};
    case Status::invalid: break;
  }
  return {FILLDOWN_INVALID, outcome.message.c_str()};
}

// Reports a cause rather than a group that was skipped because of it.
void require_done(std::span<const Outcome> outcomes) {
  const auto weight = [](const Outcome& outcome) {
    return outcome.status == Status::done ? 0 : outcome.status == Status::skipped ? 1 : 2;
  };
  const auto worst = std::ranges::max_element(outcomes, {}, weight);
  if (worst == outcomes.end() || worst->status == Status::done) return;
  const Ending ending = ending_of(*worst);
  throw Failure(filldown_diagnostic{ending.status, ending.message});
}

}  // namespace

filldown_status filldown_group_areas_read(const filldown_group* group,
                                          void (*visit)(void*, const filldown_area*), void* context,
                                          filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    if (visit == nullptr) refuse("the callback", "is null");
    for (const Area& area : areas_read(group_of(copy_in(group, "filldown_group")))) {
      const filldown_area lent = to_c(area);
      visit(context, &lent);
    }
  });
}

filldown_batch* filldown_batch_new(void) { return new (std::nothrow) filldown_batch; }

void filldown_batch_free(filldown_batch* batch) { delete batch; }

void filldown_batch_clear(filldown_batch* batch) {
  if (batch == nullptr) return;
  batch->forget_run();
  batch->groups.clear();
  batch->results.clear();
}

filldown_status filldown_batch_add(filldown_batch* batch, const filldown_group* group,
                                   filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    const filldown_group x = copy_in(group, "filldown_group");
    Group added = group_of(x);
    Results results = {elements(x.numbers, x.count, "a group's array of numbers"),
                       elements(reinterpret_cast<Tag*>(x.tags), x.count, "a group's array of tags"),
                       from_c(x.version)};
    results.is_intermediate = x.is_intermediate != 0;
    ready(batch).groups.push_back(std::move(added));
    try {
      batch->results.push_back(std::move(results));
    } catch (...) {
      batch->groups.pop_back();
      throw;
    }
  });
}

filldown_status filldown_evaluate(filldown_engine* engine, filldown_batch* batch,
                                  const filldown_cells* cells,
                                  const filldown_recalculation* recalculation,
                                  filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    Engine& ours = required(engine, "the engine").engine;
    filldown_batch& work = ready(batch);
    const HostCells host(cells);
    const Recalculation settings = recalculation_of(recalculation);
    // This form allocates nothing for a small group.
    if (work.groups.size() == 1) {
      work.outcomes.push_back(ours.evaluate(work.groups[0], host, work.results[0], settings));
    } else {
      work.outcomes = ours.evaluate(work.groups, host, work.results, settings);
    }
    require_done(work.outcomes);
  });
}

filldown_status filldown_submit(filldown_engine* engine, filldown_batch* batch,
                                const filldown_cells* cells,
                                const filldown_recalculation* recalculation,
                                filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    Engine& ours = required(engine, "the engine").engine;
    filldown_batch& work = ready(batch);
    work.job = ours.submit(work.groups, work.cells.emplace(cells), work.results,
                           recalculation_of(recalculation));
    work.is_in_job = true;
  });
}

filldown_status filldown_precompile(filldown_engine* engine, filldown_batch* batch,
                                    const filldown_cells* cells, filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    Engine& ours = required(engine, "the engine").engine;
    filldown_batch& work = ready(batch);
    work.job = ours.precompile(work.groups, HostCells(cells));
    work.is_in_job = true;
  });
}

filldown_status filldown_batch_wait(filldown_batch* batch, filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    if (!required(batch, "the batch").job) refuse("the batch", "is in no job");
    batch->is_in_job = false;
    const std::span<const Outcome> outcomes = batch->job->wait();
    if (batch->outcomes.empty()) batch->outcomes = std::vector(outcomes.begin(), outcomes.end());
    require_done(outcomes);
  });
}

void filldown_batch_cancel(filldown_batch* batch) {
  if (batch != nullptr && batch->job) batch->job->cancel();
}

double filldown_batch_progress(const filldown_batch* batch) {
  if (batch == nullptr) return 0;
  return batch->job ? batch->job->progress() : batch->outcomes.empty() ? 0 : 1;
}

filldown_status filldown_batch_outcome(const filldown_batch* batch, size_t group,
                                       filldown_outcome* outcome,
                                       filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    const Outcome& ours = ended(batch, group).outcomes[group];
    copy_out({.status = ending_of(ours).status,
              .backend = static_cast<filldown_backend>(ours.backend),
              .backend_reason = static_cast<filldown_backend_reason>(ours.backend_reason),
              .area = to_c(ours.area),
              .fallback_reason = to_c(ours.fallback_reason),
              .build_log = to_c(ours.build_log),
              .array_count = batch->results[group].arrays.size(),
              .is_settled = ours.is_settled},
             outcome, "filldown_outcome");
  });
}

filldown_status filldown_batch_array(const filldown_batch* batch, size_t group, size_t which,
                                     filldown_array* array, filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    const std::vector<ArrayResult>& arrays = ended(batch, group).results[group].arrays;
    if (which >= arrays.size()) refuse("the group", "has no such array");
    const ArrayResult& ours = arrays[which];
    copy_out({.values = reinterpret_cast<const filldown_value*>(ours.values.data()),
              .index = ours.index,
              .rows = ours.rows,
              .columns = ours.columns,
              .is_blocked = ours.is_blocked},
             array, "filldown_array");
  });
}

filldown_text filldown_batch_text(const filldown_batch* batch, size_t group, uint64_t id) {
  constexpr std::uint64_t exact_ids = std::uint64_t{1} << 53;
  if (batch == nullptr || group >= batch->outcomes.size() || id >= exact_ids) return to_c("");
  return to_c(batch->results[group].text(Value::of_text(id), nullptr));
}
