// Range strategies. A rule looks at a call that differs from row to row and, if it knows the body
// and the shapes of the ranges, adds a cheaper way to the same value.
//
// Where a rule reorders a reduction, whether it applies must depend on the formula's shape alone,
// and never on the types of its operands: those differ between the spans of a group.
#pragma once

#include <optional>
#include <string_view>

#include "plan/graph.hpp"

namespace filldown::plan {

struct CallSite {
  const functions::Function& function;
  const Operands& operands;

  std::string_view body() const { return function.body; }
};

using Rule = std::optional<NodeId> (*)(Graph&, const CallSite&);

// Adds a call, or what the first rule that applies makes of it. Rules may use it for their parts.
NodeId planned_call(Graph& graph, const functions::Function& function, Operands operands);

// A total of a few cells becomes a chain of steps on single values, which vectorises.
std::optional<NodeId> unroll_short_ranges(Graph& graph, const CallSite& call);

}  // namespace filldown::plan
