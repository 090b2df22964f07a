#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/lru.hpp"
#include "cpu/program.hpp"
#include "engine/choice/contender.hpp"
#include "plan/passes/schedule.hpp"

namespace filldown::engine {

// A schedule, with the interpreter's program for each of its stages.
struct Route {
  Route(const plan::Graph& graph, plan::Target target);
  Route(const Route&) = delete;

  plan::Schedule tasks;
  // By task.
  std::vector<std::optional<cpu::Program>> programs;
};

// All that is derived from some formulas and their columns. Safe across threads.
class Plan final : public Contender {
 public:
  Plan(std::vector<Formula> formulas, plan::Subject subject);
  Plan(const Plan&) = delete;

  const plan::Graph& graph() const { return graph_; }
  const Route& route(plan::Target target) const;
  // What the plan reads from cells, as opposed to taking it from the results of its members.
  const std::vector<Reference>& reads() const { return reads_; }

  std::vector<const plan::Stage*> cpu_stages() const override { return stages(plan::Target::cpu); }
  std::vector<const plan::Stage*> kernel_stages() const override {
    return stages(plan::Target::device);
  }
  std::string title() const override;

 private:
  std::vector<const plan::Stage*> stages(plan::Target target) const;

  // They keep the subject's trees alive.
  std::vector<Formula> formulas_;
  plan::Subject subject_;
  plan::Graph graph_;
  std::vector<Reference> reads_;
  mutable std::array<std::once_flag, 2> routed_;
  mutable std::array<std::optional<Route>, 2> routes_;
};

// The plans that were used last. Safe across threads.
class PlanCache {
 public:
  // The groups are the members of a plan::Subject.
  std::shared_ptr<const Plan> plan_for(std::span<const Group> groups, bool all_numbers,
                                       const std::vector<bool>& is_stored);

 private:
  Lru<std::vector<std::int64_t>, std::shared_ptr<const Plan>> plans_{4096};
};

// Every member is stored, unless `is_stored` says otherwise.
std::shared_ptr<const Plan> make_plan(std::span<const Group> groups, bool all_numbers,
                                      const std::vector<bool>& is_stored = {});

// The positions along a group's line at which one of its references enters or leaves the sheet, or
// the ends of a range pass each other. A plan holds from one to the next.
std::vector<int> turning_points(const Group& group);

// Whether all references of the group's first cell lie on the sheet.
bool starts_on_sheet(const Group& group);

}  // namespace filldown::engine
