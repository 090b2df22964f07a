// Calling a function of the registry on calculated arguments.
#pragma once

#include <span>

#include "eval/walker.hpp"

namespace filldown::eval {

// Where a call stands in a formula.
struct Site {
  Walker& walker;
  NodeId node;
  Scope scope;
};

inline Kind kind_at(const Function& function, int argument) {
  return argument < function.parameter_count && function.repeated == 0
             ? function.parameters[argument].kind
             : functions::parameter_at(function, argument).kind;
}

// Uses `arguments` up. If there are `nodes`, one for each argument, those of kind `any` are not
// calculated yet.
Operand invoke(const Site& site, const Function& function, std::span<Operand> arguments,
               std::span<const NodeId> nodes = {});

}  // namespace filldown::eval
