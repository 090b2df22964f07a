// The search goes as order::CellWalk does, so that it finds the cycles that a recalculation would.

#include "model/unroll/unroll.hpp"

#include <algorithm>

#include "engine/api/formula.hpp"
#include "engine/state.hpp"
#include "eval/evaluator.hpp"
#include "model/unroll/instance.hpp"
#include "order/components.hpp"
#include "plan/lower/reordering.hpp"
#include "plan/passes/passes.hpp"

namespace filldown::model {
namespace {

using namespace geometry;
using engine::compiled;
using plan::StepKind;

// Making an instance recurses.
constexpr int most_graph_nodes = 2000;
// A thread holds these for a whole block of scenarios.
constexpr std::int64_t most_array_cells = 20'000;

// Rough times of one scenario, in tens of nanoseconds.
constexpr std::int64_t task_time = 30;
constexpr std::int64_t planned_task_time = 400;
constexpr std::int64_t batch_time = 20'000;
constexpr std::int64_t batch_time_of_a_group = 150;
constexpr std::int64_t batch_time_of_a_cell = 3;
constexpr int least_sharing_cells = 32;

struct GroupPlan {
  explicit GroupPlan(const Group& group)
      : subject{{{&compiled(group).ast, group.first}}, group.direction},
        graph(plan::fold_constants(plan::narrow_types(plan::lower(subject)))) {}

  plan::Subject subject;
  plan::Graph graph;
};

class Unroller {
 public:
  explicit Unroller(Sheet& sheet)
      : sheet_(sheet),
        slice_(sheet.slice),
        steps_(sheet.steps),
        request_(slice_.request()),
        plans_(slice_.groups().size()),
        closing_branches_(slice_.vertex_count(), unsure) {}

  Unrolled run() && {
    for (const Cell cell : request_.outputs) {
      const std::optional<Slice::Source> source = slice_.find(cell);
      if (source && source->vertex >= 0) search_.search_from(source->vertex, *this);
      if (has_stopped()) return std::move(made_);
      made_.outputs.push_back(sheet_.read(cell, Reading::surely));
    }
    for (int id = 0; id < std::ssize(slice_.groups()); ++id) {
      const Group& group = slice_.groups()[id];
      for (int i = 0; group.fill.spills && compiled(group).may_give_array && i < group.count; ++i) {
        search_.search_from(slice_.first_vertex(id) + i, *this);
        made_.watched.push_back(sheet_.value(slice_.first_vertex(id) + i));
      }
    }
    if (!made_.cycles.empty()) made_.outputs.push_back(unsettled_);
    return std::move(made_);
  }

  void enter(int /*vertex*/) { path_.push_back({sheet_.needs.size()}); }
  void leave() { path_.pop_back(); }

  std::optional<int> next(int vertex) {
    std::vector<Need>& needs = sheet_.needs;
    Visit& visit = path_.back();
    while (!has_stopped()) {
      const auto first_new = std::ssize(needs);
      if (needs.size() == visit.first_need) {
        if (visit.is_in_cycle || attempt(vertex)) break;
        std::reverse(needs.begin() + first_new, needs.end());
        continue;
      }
      const Need need = needs.back();
      const int mark = search_.mark(need.vertex);
      if (mark == order::ComponentSearch::unseen) return need.vertex;
      needs.pop_back();
      if (mark == order::ComponentSearch::closed) continue;
      if (need.reading == Reading::surely) {
        closing_branches_[vertex] = std::min(closing_branches_[vertex], need.branch);
      }
      if (!std::exchange(visit.is_in_cycle, true)) {
        std::vector<Cell> ignored;
        sheet_.read_varying(areas_read(slice_.cell_of(vertex)), Reading::perhaps, ignored);
      }
      return need.vertex;
    }
    needs.resize(std::min(needs.size(), visit.first_need));
    return std::nullopt;
  }

  bool close(std::span<const int> vertices, bool is_cyclic) {
    if (is_cyclic && !has_stopped()) iterate({vertices.begin(), vertices.end()});
    return true;
  }

 private:
  static constexpr int unsure = INT32_MAX;

  struct Visit {
    std::size_t first_need;
    bool is_in_cycle = false;
  };

  bool has_stopped() const { return !made_.obstacles.empty(); }
  void stop(int vertex, std::string reason) {
    made_.obstacles.push_back({own_area(slice_.cell_of(vertex)), std::move(reason)});
  }

  // False if it added needs.
  bool attempt(int vertex) {
    const int id = slice_.group_of(vertex);
    const Group& group = slice_.groups()[id];
    const std::size_t needs = sheet_.needs.size();
    StepId value = unsuited;
    if (const plan::Graph* graph = graph_of(id)) {
      const Cell own = advanced(group.first, group.direction, vertex - slice_.first_vertex(id));
      value = Instance(sheet_, *graph, own).value(graph->results.front(), Reading::surely);
    }
    if (sheet_.is_exhausted()) {
      stop(vertex, "the model is too large to unroll");
    } else if (value == unsuited) {
      if (sheet_.needs.size() > needs || !delegate(vertex)) return false;
    } else if (value != pending) {
      sheet_.needs.resize(needs);
      sheet_.set(vertex, value);
    }
    steps_.texts().clear();
    return value != pending || has_stopped();
  }

  // Null if its cells are for the host.
  const plan::Graph* graph_of(int id) {
    const Group& group = slice_.groups()[id];
    if (!plans_[id]) {
      if (compiled(group).may_give_array || filled_area(group) != own_area(group) ||
          !engine::starts_on_sheet(group)) {
        return nullptr;
      }
      plans_[id] = std::make_unique<GroupPlan>(group);
    }
    return plans_[id]->graph.size() <= most_graph_nodes ? &plans_[id]->graph : nullptr;
  }

  // What it names, and what INDIRECT or OFFSET find for it in the sample.
  std::vector<Area> areas_for(const Group& cell) {
    std::vector<Area> areas = areas_read(cell);
    if (!compiled(cell).finds_cells) return areas;
    const ReadsOf sample(slice_.sample());
    ArrayResult ignored;
    eval::Evaluator(compiled(cell).ast, sample, steps_.texts(), request_.engine.buffers,
                    request_.options.recalculation)
        .result(cell.first, ignored);
    areas.insert(areas.end(), sample.areas.begin(), sample.areas.end());
    return areas;
  }

  // False if it added needs.
  bool delegate(int vertex) {
    HostTask task = {slice_.cell_of(vertex)};
    const Formula::Compiled& formula = compiled(task.cell);
    const auto values = sheet_.read_varying(areas_for(task.cell), Reading::perhaps, task.readable);
    if (!values) return false;
    const int slot = static_cast<int>(made_.tasks.size());
    plan::Step step = {StepKind::delegated, TagSet::any - TagSet::blank, slot};
    for (std::size_t i = 0; i < values->size(); ++i) {
      if (!sheet_.is_iterating && steps_.value_of((*values)[i])) continue;
      task.operands.push_back(task.readable[i]);
      step.operands.push_back((*values)[i]);
    }

    const bool varies = !step.operands.empty() || draws_random_numbers(formula.ast);
    const StepId first = varies ? steps_.append(step) : pending;
    const Area filled = filled_area(task.cell);
    if (varies && cell_count(filled) > 1 &&
        (array_cells_ += cell_count(filled)) > most_array_cells) {
      stop(vertex, "the arrays that vary are too large");
      return true;
    }
    std::vector<StepId> elements;
    for (int i = 0; i < cell_count(filled); ++i) {
      const Cell at = {filled.sheet, filled.row + i / filled.columns,
                       filled.column + i % filled.columns};
      elements.push_back(
          !varies ? steps_.constant(read_cell(slice_.sample(), at))
          : i == 0
              ? first
              : steps_.append({step.kind, step.type, slot, Value::of_number(i), nullptr, {first}}));
    }
    const StepId value = elements.front();
    sheet_.set(vertex, value, elements.size() > 1 ? std::move(elements) : std::vector<StepId>());
    task.is_planned = !sheet_.is_iterating && !formula.may_give_array &&
                      plan::may_reorder(formula.ast, task.cell.first, task.cell.direction) &&
                      engine::starts_on_sheet(task.cell);
    if (!varies) return true;
    if (is_better_in_a_batch(vertex, task))
      stop(vertex, "its group is quicker when it is calculated whole");
    made_.tasks.push_back(std::move(task));
    return true;
  }

  // In a batch, the cells of a group share their work on long ranges. Tasks do not.
  bool is_better_in_a_batch(int vertex, const HostTask& task) {
    const Group& group = slice_.groups()[slice_.group_of(vertex)];
    const Formula::Compiled& formula = compiled(group);
    if (group.count < least_sharing_cells || formula.is_light || formula.finds_cells) return false;
    unshared_time_ += std::ssize(task.operands) + (task.is_planned ? planned_task_time : task_time);
    return unshared_time_ > batch_time + batch_time_of_a_group * std::ssize(slice_.groups()) +
                                batch_time_of_a_cell * slice_.vertex_count();
  }

  void iterate(std::vector<int> vertices) {
    std::ranges::sort(vertices, ReadingOrder(),
                      [&](int vertex) { return slice_.cell_of(vertex).first; });
    const Recalculation& recalculation = request_.options.recalculation;
    for (const int vertex : vertices) {
      const Group cell = slice_.cell_of(vertex);
      if (closing_branches_[vertex] == unsure) return stop(vertex, "it may or may not read itself");
      if (compiled(cell).may_give_array || compiled(cell).finds_cells) {
        return stop(vertex, "it has an array or a computed range in a circular reference");
      }
    }
    if (recalculation.cycles != Cycles::iterate || recalculation.max_steps < 1) {
      return stop(vertices.front(), "its circular reference is not iterated");
    }
    sheet_.is_iterating = true;
    if (!iterate_as(vertices, TagSet::number | TagSet::error)) iterate_as(vertices, TagSet::any);
    sheet_.is_iterating = false;
  }

  // False if a cell turns out to be of another type.
  bool iterate_as(std::span<const int> vertices, TagSet type) {
    std::vector<StepId> starts;
    for (const int vertex : vertices) {
      const Value start = read_cell(request_.cells, slice_.cell_of(vertex).first);
      starts.push_back(steps_.constant(start.tag == Tag::error ? Value() : start));
    }
    plan::Step repeat = {StepKind::repeat, TagSet::number, steps_.size()};
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      sheet_.set(vertices[i], steps_.append({.kind = StepKind::carried,
                                             .type = type | steps_[starts[i]].type,
                                             .operands = {starts[i]}}));
    }
    for (const int vertex : vertices) {
      if (!attempt(vertex)) stop(vertex, "it may or may not read itself");
      if (has_stopped()) return true;
      repeat.operands.push_back(sheet_.value(vertex));
      if (!within(steps_[repeat.operands.back()].type, type)) return false;
    }
    const StepId first = repeat.slot;
    const StepId failed = steps_.append(std::move(repeat));
    steps_.seal(first);
    for (int i = 0; i < std::ssize(vertices); ++i) sheet_.set(vertices[i], first + i);

    made_.cycles.push_back(slice_.cell_of(vertices.front()).first);
    const StepId count = steps_.number(static_cast<double>(made_.cycles.size()));
    unsettled_ = steps_.select(failed, count, unsettled_);
    for (const int vertex : vertices) {
      for (int at = closing_branches_[vertex]; at != Branch::none; at = sheet_.branches[at].outer) {
        const auto [outer, condition, holds] = sheet_.branches[at];
        const StepId by_side = holds ? steps_.select(condition, unsettled_, count)
                                     : steps_.select(condition, count, unsettled_);
        unsettled_ = steps_.select(steps_.call(BodyId::is_error, {condition}), count, by_side);
      }
    }
    return true;
  }

  Sheet& sheet_;
  const Slice& slice_;
  Steps& steps_;
  const Request& request_;
  std::vector<std::unique_ptr<GroupPlan>> plans_;
  order::ComponentSearch search_;
  std::vector<Visit> path_;
  // By vertex, the branch in which it surely reads a cell of its component. In a scenario that
  // takes all those of a component, a recalculation finds it too.
  std::vector<int> closing_branches_;
  StepId unsettled_ = steps_.number(0);
  std::int64_t array_cells_ = 0;
  std::int64_t unshared_time_ = 0;
  Unrolled made_;
};

}  // namespace

Unrolled unroll(Sheet& sheet) { return Unroller(sheet).run(); }

}  // namespace filldown::model
