// References that a formula spells as text.
#pragma once

#include <string_view>

#include "eval/cell_state.hpp"

namespace filldown::eval {

// The cells that an address, a name or a structured reference means for the own cell, or #REF!.
Operand reference_in(std::string_view text, Notation notation, CellState& state);

}  // namespace filldown::eval
