// Turning a call's arguments into the operands of its body, by the kinds of its parameters.
#pragma once

#include <span>

#include "eval/cell_state.hpp"

namespace filldown::eval {

// Calls a function that has a loop. Arguments for parameters of one value are values or arrays.
Operand call_with_body(CellState& state, const Function& function,
                       std::span<const Operand> arguments, NodeId site);

}  // namespace filldown::eval
