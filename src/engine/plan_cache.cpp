#include "engine/plan_cache.hpp"

#include <algorithm>

#include "engine/formula.hpp"
#include "engine/geometry.hpp"
#include "plan/passes.hpp"
#include "plan/reads.hpp"
#include "plan/shape.hpp"

namespace filldown::engine {
namespace {

constexpr std::size_t most_plans = 4096;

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

std::shared_ptr<const Plan> make_plan(std::span<const Group> groups, bool all_numbers) {
  std::vector<Formula> formulas;
  plan::Subject subject = {.direction = groups.front().direction, .all_numbers = all_numbers};
  for (const Group& group : groups) {
    formulas.push_back(group.formula);
    subject.members.push_back({&compiled(group).ast, group.first});
  }
  return std::make_shared<const Plan>(std::move(formulas), std::move(subject));
}

std::shared_ptr<const Plan> PlanCache::plan_for(std::span<const Group> groups, bool all_numbers) {
  const Direction direction = groups.front().direction;
  Key key = {static_cast<std::int64_t>(direction), all_numbers ? 1 : 0};
  for (const Group& group : groups) {
    const int position = plan::position_of(group.first, direction);
    const auto is_passed = [&](int turn) { return turn <= position; };
    key.insert(key.end(),
               {static_cast<std::int64_t>(compiled(group).identity), group.first.sheet,
                line_of(group), std::ranges::count_if(turning_points(group), is_passed)});
  }

  std::unique_lock lock(mutex_);
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->second;
  }
  lock.unlock();
  std::shared_ptr<const Plan> made = make_plan(groups, all_numbers);
  Entries entry = {{key, made}};
  lock.lock();
  if (by_key_.emplace(std::move(key), entry.begin()).second)
    entries_.splice(entries_.begin(), entry);
  if (entries_.size() > most_plans) {
    by_key_.erase(entries_.back().first);
    entries_.pop_back();
  }
  return made;
}

}  // namespace filldown::engine
