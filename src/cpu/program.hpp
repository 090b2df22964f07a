// A stage, made ready for the block interpreter.
#pragma once

#include <array>
#include <vector>

#include "cpu/vector/sweeps.hpp"
#include "functions/registry.hpp"
#include "plan/ir/stage.hpp"

namespace filldown::cpu {

// Few enough that a formula's live values stay in the first-level cache.
inline constexpr int block_rows = 256;

const Sweeps& sweeps_for(InstructionSet set);

// Immutable. It borrows the stage.
struct Program {
  struct Placement {
    // The block of scratch memory that takes the step's value, or -1 if it needs none. A table
    // counts among the tables instead.
    int buffer = -1;
    // The output that the step may write to directly instead, or -1.
    int output = -1;
    // See Function::narrow_body.
    const functions::Function* narrow = nullptr;
    // A constant with no buffer of its own, which is spread over a spare one for each use.
    bool is_thin = false;
    // A copy of a call on a few values that gives no Value, and needs no more thought unless one is
    // an error. The interpreter then reads nothing else of the step.
    std::uint8_t operand_count = 0;
    Tag plain = Tag::number;
    std::array<int, 3> operands = {};
    functions::Loop loop = nullptr;
  };

  Program(const plan::Stage& steps, const functions::Registry& bodies);

  const plan::Stage* stage;
  const functions::Registry* registry;
  const Sweeps* sweeps;
  std::vector<Placement> placements;
  // The first few are spare, and hold nothing from one step to the next.
  int buffer_count = 0;
  int table_count = 0;
  // Fewer than `block_rows`, if that many would take too much memory.
  int rows_of_block = block_rows;
  int call_count = 0;
  // Whether a row may take so long that threads should share out less than a block.
  bool has_slow_rows = false;
  bool delegates = false;
};

}  // namespace filldown::cpu
