// The plan of a group, at one of its cells: each node becomes a step over scenarios. instance.cpp
// has the rules for most nodes, and its neighbours those for totals, for lookups, and for what a
// plan leaves to the general evaluator.
#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>

#include "model/unroll/sheet.hpp"
#include "plan/ir/graph.hpp"

namespace filldown::model {

// The uniforms of every model. See `scenario_stream` for the first two.
enum Uniform : int { key_high, key_low, first_counted, first_text };

// The areas that the general evaluator reads of a sample, beside any that it foresees.
class ReadsOf final : public Patch {
 public:
  using Patch::Patch;
  bool is_calculated(const Area& area) const override {
    areas.push_back(area);
    return Patch::is_calculated(area);
  }
  mutable std::vector<Area> areas;
};

class Instance {
 public:
  // Borrows everything. The graph has had no strategy applied. It makes no step of a branch that no
  // scenario takes, and reads none of its cells.
  Instance(Sheet& sheet, const plan::Graph& graph, Cell own, std::span<const StepId> arguments = {})
      : sheet_(sheet),
        steps_(sheet.steps),
        graph_(graph),
        own_(own),
        arguments_(arguments),
        made_(graph.size(), unmade) {}

  StepId value(plan::NodeId id, Reading reading);

 private:
  static constexpr StepId unmade = -3;

  StepId make(plan::NodeId id, Reading reading);
  StepId choice(const plan::Operands& operands, Reading reading);
  StepId supplied(const plan::op::Supplied& op);
  StepId call(const plan::Node& node, Reading reading);
  StepId plain_call(const plan::Node& node, Reading reading, TagSet bound = TagSet::any);
  std::optional<Place> place_of(plan::NodeId id) const;

  // instance_totals.cpp
  struct View;
  class Total;
  using Term = std::function<StepId(int row, int column)>;
  View view_of(plan::NodeId id, Reading reading);
  StepId cell_in(const View& view, int row, int column, Reading reading);
  bool is_unrolled(const plan::Node& node) const;
  bool keeps_order(const plan::Node& node) const;
  void add_range(Total& total, const View& view, bool in_order, const Term& term,
                 const void* remembered_as);
  void add_cells(Total& total, const View& view, bool in_order, bool meets_no_error,
                 Reading reading);
  StepId fold(const plan::Node& node, bool meets_no_error, Reading reading);
  StepId running_total(const plan::op::Earlier& earlier, Reading reading);
  StepId products(const plan::Node& node, Reading reading);
  StepId conditional(const plan::Node& node, Reading reading);

  // instance_general.cpp
  StepId general(const plan::op::General& op, Reading reading);
  StepId pinned(syntax::NodeId root, Reading reading);
  StepId gathered(syntax::NodeId id, Reading reading);
  StepId computed_range(const plan::op::ComputedRange& op);

  // instance_lookups.cpp
  StepId search(const plan::Node& node, Reading reading);
  StepId part(const plan::Node& node);
  StepId pick(const plan::Node& node, Reading reading);

  Sheet& sheet_;
  Steps& steps_;
  const plan::Graph& graph_;
  Cell own_;
  std::span<const StepId> arguments_;
  boost::container::small_vector<StepId, 48> made_;
  bool is_pinned_ = false;
};

}  // namespace filldown::model
