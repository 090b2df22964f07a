#include "engine/batch/plan_cache.hpp"

#include <algorithm>

#include "base/columns.hpp"
#include "engine/api/formula.hpp"
#include "plan/ir/reads.hpp"
#include "plan/ir/shape.hpp"
#include "plan/passes/passes.hpp"

namespace filldown::engine {
namespace {

bool is_short(std::span<const Group> groups) {
  constexpr int most_cells = 8;
  const auto is_light = [](const Group& group) { return compiled(group).is_light; };
  return groups.front().count <= most_cells && !std::ranges::all_of(groups, is_light);
}

}  // namespace

Route::Route(const plan::Graph& graph, plan::Target target)
    : tasks(plan::schedule(graph, target)), programs(tasks.size()) {
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (const auto* task = std::get_if<plan::StageTask>(&tasks[i])) {
      programs[i].emplace(task->stage, graph.registry());
    }
  }
}

Plan::Plan(std::vector<Formula> formulas, plan::Subject subject)
    : formulas_(std::move(formulas)),
      subject_(std::move(subject)),
      graph_(plan::optimised_graph(subject_)),
      reads_(plan::cells_read(graph_)) {}

const Route& Plan::route(plan::Target target) const {
  const auto i = static_cast<std::size_t>(target);
  std::call_once(routed_[i], [&] { routes_[i].emplace(graph_, target); });
  return *routes_[i];
}

std::vector<const plan::Stage*> Plan::stages(plan::Target target) const {
  std::vector<const plan::Stage*> stages;
  for (const plan::Task& task : route(target).tasks) {
    const auto* stage = std::get_if<plan::StageTask>(&task);
    if (stage != nullptr && (target == plan::Target::cpu || stage->stage.fits_device)) {
      stages.push_back(&stage->stage);
    }
  }
  return stages;
}

std::string Plan::title() const {
  return std::get<plan::StageTask>(route(plan::Target::device).tasks.back()).stage.title;
}

std::shared_ptr<const Plan> make_plan(std::span<const Group> groups, bool all_numbers,
                                      const std::vector<bool>& is_stored) {
  std::vector<Formula> formulas;
  plan::Subject subject = {.direction = groups.front().direction,
                           .all_numbers = all_numbers,
                           .has_loops = true,
                           .is_short = is_short(groups)};
  for (const Group& group : groups) {
    formulas.push_back(group.formula);
    subject.members.push_back({&compiled(group).ast, group.first,
                               is_stored.empty() || is_stored[subject.members.size()]});
  }
  return std::make_shared<const Plan>(std::move(formulas), std::move(subject));
}

std::shared_ptr<const Plan> PlanCache::plan_for(std::span<const Group> groups, bool all_numbers,
                                                const std::vector<bool>& is_stored) {
  const Direction direction = groups.front().direction;
  std::vector<std::int64_t> key = {static_cast<std::int64_t>(direction), all_numbers ? 1 : 0,
                                   is_short(groups) ? 1 : 0};
  for (const Group& group : groups) {
    const int position = order::start_of(group);
    const auto is_passed = [&](int turn) { return turn <= position; };
    key.insert(key.end(),
               {static_cast<std::int64_t>(compiled(group).identity), group.first.sheet,
                order::line_of(group), std::ranges::count_if(turning_points(group), is_passed)});
  }
  key.insert(key.end(), is_stored.begin(), is_stored.end());
  std::shared_ptr<const Plan> known = plans_.find(key);
  return known ? known : plans_.keep(key, make_plan(groups, all_numbers, is_stored));
}

std::vector<int> turning_points(const Group& group) {
  std::vector<int> points;
  for (const Reference& written : compiled(group).ast.references) {
    const Reference along = order::oriented(written, group.direction);
    for (const auto& [end, other] :
         {std::pair(along.top, along.bottom), {along.bottom, along.top}}) {
      if (!end.relative) continue;
      if (end.index < 0) points.push_back(-end.index);
      if (end.index > 0 && group.direction == Direction::across) {
        points.push_back(max_columns - end.index);
      }
      if (!other.relative) points.push_back(other.index - end.index);
    }
  }
  return points;
}

bool starts_on_sheet(const Group& group) {
  return std::ranges::none_of(compiled(group).ast.references, [&](const Reference& reference) {
    return geometry::is_empty(resolve(reference, group.first));
  });
}

}  // namespace filldown::engine
