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

// Whether it is IF or one of its kin, which choose element by element if they look at an array.
inline bool chooses(const Function& function) {
  return function.general != nullptr && function.on_device &&
         function.parameters[0].kind == Kind::any;
}

// Uses `arguments` up. If there are `nodes`, one for each argument, those of kind `any` are not
// calculated yet. Arguments and result may be series.
Operand invoke(const Site& site, const Function& function, std::span<Operand> arguments,
               std::span<const NodeId> nodes = {});
// The same, with no help from memory.
Operand invoke_plainly(const Site& site, const Function& function, std::span<Operand> arguments,
                       std::span<const NodeId> nodes = {});
// Invokes it for each element of the arrays that stand where it wants one value.
Operand call_for_each_element(const Site& site, const Function& function,
                              std::span<Operand> arguments, std::span<const NodeId> nodes);

// Makes the result range of a call the cells that it reads: see syntax/result_ranges.hpp.
void resize(const syntax::Node& call, const Operand& searched, Operand& results);

// The argument that holds the values of SUMIFS or its kin, and its ranges and criteria in pairs.
std::pair<const Operand*, std::span<const Operand>> split_criteria(
    const functions::Conditional& method, std::span<const Operand> arguments);

}  // namespace filldown::eval
