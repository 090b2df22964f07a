// Turns the cells that the outputs need into one list of steps, whose rows are scenarios.
#pragma once

#include <vector>

#include "model/unroll/sheet.hpp"

namespace filldown::model {

// A cell that the engine calculates for each scenario in turn. Its first step has its operands. For
// any other cell that it fills, there is a step on that one, whose literal counts the cell.
struct HostTask {
  Group cell;
  // Of the cells that may vary, those that it may read, in reading order.
  std::vector<Cell> readable;
  // The cells that its operands stand for.
  std::vector<Cell> operands;
  // Whether it takes a plan to get the bits that its group has.
  bool is_planned = false;
};

struct Unrolled {
  // If there are any, nothing else counts.
  std::vector<Obstacle> obstacles;
  // One for each output. If there are cycles, one more counts from 1 the last of them that did not
  // close or settle, or is 0.
  std::vector<StepId> outputs;
  // Spills that must keep their size, whether or not an output reads them.
  std::vector<StepId> watched;
  std::vector<HostTask> tasks;
  // The first cell of each.
  std::vector<Cell> cycles;
};

Unrolled unroll(Sheet& sheet);

}  // namespace filldown::model
