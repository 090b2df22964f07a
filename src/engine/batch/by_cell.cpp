#include "engine/batch/by_cell.hpp"

#include <algorithm>
#include <cmath>

#include "engine/api/formula.hpp"
#include "engine/batch/execution.hpp"
#include "eval/evaluator.hpp"
#include "eval/partial_reads.hpp"
#include "plan/lower/reordering.hpp"

namespace filldown::engine {

using namespace order;

namespace {

// The result of one cell, with its texts kept.
struct CellResult {
  Value value;
  ArrayResult array;

  // False if the evaluator needs cells.
  bool calculate(eval::Evaluator& evaluator, TextScope& texts, Cell cell,
                 const eval::Wanted& wanted) {
    value = texts.keep(evaluator.result(cell, array, wanted));
    for (Value& element : array.values) element = texts.keep(element);
    texts.clear();
    return !evaluator.needed();
  }
};

// What a cell wants of its array.
struct Filling {
  const Group& group;
  const Results& results;
  const Overlay* overlay;
  Place place;

  eval::Want operator()(const Area& area) const {
    if (group.fill.spills) {
      const bool is_blocked = overlay != nullptr && !overlay->may_spill(place, area);
      return is_blocked ? eval::Want::size_as_blocked : eval::Want::all;
    }
    const bool is_lone = !results.wants_whole_arrays && filled_area(group) == own_area(group);
    return is_lone ? eval::Want::first_value : eval::Want::all;
  }
};

eval::Evaluator evaluator_for(Call& call, const Group& group, TextScope& texts, bool remembers) {
  return {compiled(group).ast, call.cells,         texts,
          call.engine.buffers, call.recalculation, remembers ? call.memories : nullptr};
}

class CellRunner final : public CellCalculator {
 public:
  CellRunner(Call& call, Overlay& overlay, const Batch& batch, const CellWalk& walk)
      : call_(call), overlay_(overlay), batch_(batch), walk_(walk) {}

  bool attempt(Place place, std::vector<Area>& needs) override {
    if (call_.is_cancelled()) return false;
    const Group& group = batch_.groups[place.group];
    if (!walk_.is_iterating() && run_as_span(place)) return true;

    TextScope texts(call_.texts, compiled(group).ast.dialect);
    eval::Evaluator evaluator = evaluator_for(call_, group, texts, !walk_.is_iterating());
    reads_.start(!walk_.is_iterating());
    evaluator.read_on_demand(reads_);
    const Cell cell = advanced(group.first, group.direction, place.index);
    const Filling filling = {group, batch_.results[place.group], &overlay_, place};
    if (latest_.calculate(evaluator, texts, cell, std::cref(filling))) return true;
    needs.insert(needs.end(), reads_.also_needed.rbegin(), reads_.also_needed.rend());
    needs.push_back(*evaluator.needed());
    return true;
  }

  bool store(Place place) override {
    Results& results = batch_.results[place.group];
    const Value before = results[place.index];
    results.numbers[place.index] = latest_.value.number;
    results.tags[place.index] = latest_.value.tag;
    latest_.array.index = place.index;
    overlay_.place(place, latest_.array);

    bool is_close = are_close(before, results[place.index]);
    const std::pair key(place.group, place.index);
    if (latest_.array.rows > 0 || arrays_.contains(key)) {
      const auto close = [&](Value a, Value b) { return are_close(a, b); };
      is_close = is_close && std::ranges::equal(arrays_[key].values, latest_.array.values, close);
      std::swap(arrays_[key], latest_.array);
      clear_array();
    }
    return is_close;
  }

  void clear_error(Place place) override {
    if (batch_.results[place.group].tags[place.index] != Tag::error) return;
    latest_.value = {};
    clear_array();
    store(place);
  }

  void deliver_arrays() {
    for (auto& [place, array] : arrays_) {
      if (array.rows > 0) batch_.results[place.first].arrays.push_back(std::move(array));
    }
  }

 private:
  void clear_array() {
    eval::release(latest_.array, call_.texts.budget());
    latest_.array = {};
  }

  // A cell that names no pending one must have the bits that it has as a span of its own.
  bool run_as_span(Place place) {
    const Group& group = batch_.groups[place.group];
    const Formula::Compiled& formula = compiled(group);
    if (formula.is_light || formula.may_give_array || call_.recalculation.backend != Backend::cpu) {
      return false;
    }
    const Group cell = part_of(group, place.index, 1);
    bool is_ready = true;
    for_each_read(cell.formula, own_area(cell),
                  [&](const Area& area) { is_ready = is_ready && walk_.is_ready(area); });
    if (!is_ready || !plan::may_reorder(formula.ast, cell.first, cell.direction) ||
        !starts_on_sheet(cell)) {
      return false;
    }
    clear_array();
    const std::optional<Ending> ending = run_plan(call_, cell, latest_.value);
    return ending && ending->is_done();
  }

  bool are_close(Value a, Value b) const {
    if (a.tag != b.tag) return false;
    if (a.tag == Tag::text) return call_.texts.view(a.text_id()) == call_.texts.view(b.text_id());
    return a == b ||
           (a.tag == Tag::number && std::abs(a.number - b.number) < call_.recalculation.max_change);
  }

  Call& call_;
  Overlay& overlay_;
  const Batch& batch_;
  const CellWalk& walk_;
  eval::PartialReads reads_;
  CellResult latest_;
  std::map<std::pair<int, int>, ArrayResult> arrays_;
};

}  // namespace

Ending run_by_cell(Call& call, const Group& group, const Destination& destination,
                   const Overlay* overlay, int id) {
  if (call.watch.rehearsal != nullptr) return {};
  TextScope texts(call.texts, compiled(group).ast.dialect);
  eval::Evaluator evaluator = evaluator_for(call, group, texts, true);
  for (int i = 0; i < group.count; ++i) {
    if (call.is_cancelled()) return {Status::cancelled};
    CellResult result;
    const Filling filling = {group, *destination.results, overlay, {id, i}};
    if (!result.calculate(evaluator, texts, advanced(group.first, group.direction, i),
                          std::cref(filling))) {
      eval::release(result.array, call.texts.budget());
      return {Status::needs_cells, *evaluator.needed()};
    }
    destination.numbers()[i] = result.value.number;
    destination.tags()[i] = result.value.tag;
    result.array.index = destination.first + i;
    if (result.array.rows > 0) destination.results->arrays.push_back(std::move(result.array));
  }
  return {};
}

void survey_needs(Call& call, const Group& group, std::vector<Area>& needs) {
  TextScope texts(call.texts, compiled(group).ast.dialect);
  for (int i = 0; i < group.count && !call.is_cancelled(); ++i) {
    eval::Evaluator evaluator = evaluator_for(call, group, texts, false);
    ArrayResult ignored;
    evaluator.result(advanced(group.first, group.direction, i), ignored);
    eval::release(ignored, call.texts.budget());
    if (evaluator.needed()) needs.push_back(*evaluator.needed());
    texts.clear();
  }
}

Ending run_in_cell_order(Call& call, Overlay& overlay, const Batch& batch, const Graph& graph,
                         std::span<const int> groups) {
  if (call.watch.rehearsal != nullptr) return {};
  // One cell is never worth a launch.
  Recalculation on_cpu = call.recalculation;
  if (on_cpu.backend != Backend::reference) on_cpu.backend = Backend::cpu;
  Call local = {call.engine, call.cells, call.texts, on_cpu, call.watch, call.memories};

  CellWalk walk(batch.groups, graph, groups, overlay.done, on_cpu);
  CellRunner runner(local, overlay, batch, walk);
  overlay.walk = &walk;
  overlay.asks_about_others =
      std::ranges::any_of(groups, [&](int id) { return compiled(batch.groups[id]).finds_cells; });
  for (const int id : groups) overlay.done[id] = batch.groups[id].count;
  const bool is_done = walk.run(runner);
  overlay.walk = nullptr;
  if (call.is_cancelled()) return {Status::cancelled};
  if (!is_done) return {walk.met_cycle() ? Status::cycle : Status::needs_cells, walk.obstacle()};

  runner.deliver_arrays();
  for (CellWalk::Found& found : std::move(walk).cycles()) {
    for (const int id : found.groups) batch.outcomes[id].is_settled &= found.cycle.converged;
    batch.outcomes[found.groups.front()].cycles.push_back(std::move(found.cycle));
  }
  return {};
}

}  // namespace filldown::engine
