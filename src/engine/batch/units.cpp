#include "engine/batch/units.hpp"

#include <algorithm>
#include <chrono>

#include "engine/api/formula.hpp"
#include "engine/batch/by_cell.hpp"
#include "engine/batch/lockstep.hpp"
#include "engine/batch/policy.hpp"
#include "eval/evaluator.hpp"
#include "filldown/dependencies.hpp"

namespace filldown::engine {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

UnitRunner::UnitRunner(Call& call, Overlay& overlay, const Batch& batch, const order::Graph& graph)
    : call_(call), overlay_(overlay), batch_(batch), graph_(graph) {
  for (const Group& group : batch.groups) cells_ += group.count;
  if (std::ranges::none_of(batch.results, &Results::is_intermediate) ||
      std::ranges::any_of(batch.groups, finds_cells, &Group::formula)) {
    return;
  }
  reader_counts_.resize(graph.size());
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    for (const int target : graph.targets(vertex)) ++reader_counts_[target];
  }
}

void UnitRunner::run_wave(std::span<const Unit> units) {
  constexpr double telling_seconds = 100e-6;
  constexpr double worthwhile_seconds = 300e-6;
  // For the sake of steady progress.
  constexpr std::size_t most_side_by_side = 4096;

  const int asked = call_.recalculation.threads;
  const int threads = std::min(call_.engine.threads.size(), asked > 0 ? asked : INT32_MAX);
  double spent = 0;
  for (std::size_t done = 0; done < units.size();) {
    if (const Unit& unit = units[done]; !unit.is_cyclic && reads_failure(unit)) {
      // Groups that merely share a plan do not share a fate.
      for (const int& id : unit.groups) finish({{&id, 1}}, attempt({{&id, 1}}));
      ++done;
      continue;
    }
    const std::size_t left = units.size() - done;
    const bool is_worthwhile =
        !has_failures_ && threads > 1 && left > 1 && call_.watch.rehearsal == nullptr &&
        spent > telling_seconds &&
        spent * static_cast<double>(left) > worthwhile_seconds * static_cast<double>(done);
    if (!is_worthwhile) {
      const Attempt one = attempt(units[done]);
      spent += one.seconds;
      finish(units[done++], one);
      continue;
    }
    const std::span<const Unit> some = units.subspan(done, std::min(left, most_side_by_side));
    std::vector<Attempt> attempts(some.size());
    std::atomic<std::size_t> next = 0;
    call_.engine.threads.together(std::min(threads, static_cast<int>(some.size())), [&] {
      for (std::size_t i = next++; i < some.size(); i = next++) attempts[i] = attempt(some[i]);
    });
    for (std::size_t i = 0; i < some.size(); ++i) {
      spent += attempts[i].seconds;
      finish(some[i], attempts[i]);
    }
    done += some.size();
  }
}

std::vector<Area> UnitRunner::run_dynamic(const Unit& unit) {
  // An attempt that ends in a cycle may have overwritten the values that the cycle starts from.
  for (const int id : unit.groups) {
    if (call_.recalculation.cycles == Cycles::refuse || !overlay_.is_in_place(id)) continue;
    std::vector<Value>& saved = saved_[id];
    while (std::ssize(saved) < batch_.groups[id].count)
      saved.push_back(batch_.results[id][saved.size()]);
  }

  Attempt result = attempt(unit);
  std::vector<int> pending;
  const auto needs_others = [&] {
    pending.clear();
    if (result.ending->status == Status::needs_cells)
      overlay_.pending_groups(result.ending->area, pending);
    return std::ranges::any_of(pending,
                               [&](int id) { return std::ranges::count(unit.groups, id) == 0; });
  };
  if (!result.ending || (!needs_others() && !pending.empty())) {
    const Clock::time_point start = Clock::now();
    result.ending = walk(unit);
    result.seconds += seconds_since(start);
    result.was_walked = true;
  }
  const auto has_failed = [&](int id) { return batch_.outcomes[id].status != Status::done; };
  const bool is_put_off = needs_others();
  if (is_put_off && std::ranges::any_of(pending, has_failed)) {
    result.ending = {Status::skipped};
  } else if (is_put_off) {
    std::vector<Area> needs = {result.ending->area};
    // Each cell may need another group, and must not start all of them over.
    const bool surveys = ++delays_[unit.groups.front()] % 2 == 0;
    for (const int id : unit.groups) overlay_.done[id] = batch_.groups[id].count;
    for (const int id : unit.groups) {
      if (!surveys) break;
      overlay_.start_from_host(id, 0);
      survey_needs(call_, batch_.groups[id], needs);
    }
    for (const int id : unit.groups) restart(id);
    return needs;
  }
  finish(unit, result);
  for (const int id : unit.groups) saved_.erase(id);
  return {};
}

UnitRunner::Attempt UnitRunner::attempt(const Unit& unit) try {
  if (call_.is_cancelled()) return {Ending{Status::cancelled}};
  if (reads_failure(unit)) return {Ending{Status::skipped}};
  const Clock::time_point start = Clock::now();
  const auto is_planned = [&](int id) {
    return wants_plan(batch_.groups[id], call_.recalculation.backend);
  };
  std::optional<Ending> ending;
  if (unit.is_cyclic ? std::ranges::any_of(unit.groups, is_planned) : unit.groups.size() > 1) {
    ending = run_in_lockstep(call_, overlay_, batch_, unit.groups, unstored_in(unit));
  }
  if (!ending && !unit.is_cyclic) {
    for (const int id : unit.groups) {
      if (unit.groups.size() > 1) restart(id);
      if (is_planned(id)) ending = run_in_lockstep(call_, overlay_, batch_, {&id, 1});
      if (!is_planned(id) || !ending) {
        restart(id);
        ending = run_by_cell(call_, batch_.groups[id], {&batch_.results[id], &batch_.outcomes[id]},
                             &overlay_, id);
      }
      if (!ending->is_done()) break;
    }
  }
  return {ending, seconds_since(start)};
} catch (const Budget::Exceeded&) {
  throw refusal_for(unit);
}

OverBudget UnitRunner::refusal_for(const Unit& unit) const {
  return eval::refusal_at(batch_.groups[unit.groups.front()].first, call_.recalculation);
}

Ending UnitRunner::walk(const Unit& unit) try {
  for (const int id : unit.groups) {
    // What earlier spans calculated stands, unless cells were found that they did not foresee.
    const int done =
        saved_.contains(id) || compiled(batch_.groups[id]).finds_cells ? 0 : overlay_.done[id];
    restart(id);
    overlay_.done[id] = done;
    overlay_.start_from_host(id, done);
    const auto saved = saved_.find(id);
    for (std::size_t i = 0; saved != saved_.end() && i < saved->second.size(); ++i) {
      batch_.results[id].numbers[i] = saved->second[i].number;
      batch_.results[id].tags[i] = saved->second[i].tag;
    }
  }
  return run_in_cell_order(call_, overlay_, batch_, graph_, unit.groups);
} catch (const Budget::Exceeded&) {
  throw refusal_for(unit);
}

void UnitRunner::finish(const Unit& unit, Attempt attempt) {
  if (!attempt.ending) {
    const Clock::time_point start = Clock::now();
    attempt = {walk(unit), attempt.seconds, true};
    attempt.seconds += seconds_since(start);
  }
  const Ending& ending = *attempt.ending;
  has_failures_ = has_failures_ || !ending.is_done();
  std::uint64_t cells = 0;
  for (const int id : unit.groups) cells += batch_.groups[id].count;
  // The id of a computed text holds for this call alone.
  const bool ids_last = call_.texts.size() == call_.texts.host_size();
  for (const int id : unit.groups) {
    const int count = batch_.groups[id].count;
    const Results& results = batch_.results[id];
    Outcome& outcome = batch_.outcomes[id];
    outcome.status = ending.status;
    outcome.area = ending.area;
    outcome.seconds = attempt.seconds * count / std::max<double>(static_cast<double>(cells), 1);
    overlay_.done[id] = ending.is_done() ? count : 0;
    if (!ending.is_done() || call_.watch.rehearsal != nullptr) continue;
    if (!attempt.was_walked) place_arrays(id);
    if (ids_last && !results.is_intermediate) overlay_.set_version(id, results.version);
  }

  if (auto* ended = call_.watch.ended_cells) *ended += static_cast<std::int64_t>(cells);
  constexpr std::uint64_t steps = 1000;
  const std::uint64_t before = std::exchange(ended_cells_, ended_cells_ + cells);
  const Progress* const progress = call_.watch.progress;
  if (progress != nullptr && cells > 0 &&
      ended_cells_ * steps / cells_ != before * steps / cells_) {
    (*progress)(ended_cells_, cells_);
  }
}

void UnitRunner::place_arrays(int id) {
  const Group& group = batch_.groups[id];
  std::vector<ArrayResult>& arrays = batch_.results[id].arrays;
  const bool fills_more = order::filled_area(group) != order::own_area(group);
  if (!fills_more && !group.fill.spills) return;
  if (fills_more && arrays.empty()) arrays.emplace_back();
  for (ArrayResult& array : arrays) {
    try {
      overlay_.place({id, array.index}, array);
    } catch (const Budget::Exceeded&) {
      throw eval::refusal_at(order::advanced(group.first, group.direction, array.index),
                             call_.recalculation);
    }
  }
  std::erase_if(arrays, [](const ArrayResult& array) { return array.rows == 0; });
}

void UnitRunner::restart(int group) {
  overlay_.done[group] = 0;
  for (ArrayResult& array : batch_.results[group].arrays)
    eval::release(array, call_.texts.budget());
  batch_.results[group].arrays.clear();
  if (Outcome& outcome = batch_.outcomes[group]; outcome.backend == Backend::opencl) {
    outcome.backend = Backend::cpu;
    outcome.backend_reason = BackendReason::no_kernel;
  }
}

bool UnitRunner::reads_failure(const Unit& unit) const {
  bool reads = false;
  for (const int id : has_failures_ ? unit.groups : unit.groups.first(0)) {
    for (const Area& area : areas_read(batch_.groups[id])) {
      graph_.index().for_each(
          area, [&](int other) { reads |= batch_.outcomes[other].status != Status::done; });
    }
  }
  return reads;
}

// The intermediate results that only the unit reads.
std::vector<int> UnitRunner::unstored_in(const Unit& unit) const {
  std::vector<int> unstored;
  for (const int id : unit.groups) {
    if (reader_counts_.empty() || unit.is_cyclic || !batch_.results[id].is_intermediate) continue;
    std::ptrdiff_t readers = 0;
    for (const int other : unit.groups) readers += std::ranges::count(graph_.targets(other), id);
    if (readers == reader_counts_[id]) unstored.push_back(id);
  }
  return unstored;
}

}  // namespace filldown::engine
