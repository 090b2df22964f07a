// Stages that read their own earlier results, and so run a row at a time.
#pragma once

#include <vector>

#include "cpu/interpreter.hpp"

namespace filldown::cpu {

// A plan::Fold, a cell at a time.
struct RunningTotal {
  const functions::Function* term;
  const functions::Function* combine;
  Value so_far;

  Value add(kernel::Env env, Value cell);
};

// A column of the stage that is one of its outputs, `distance` rows back.
struct Feedback {
  int column;
  int output;
  int distance;
  // Its first rows, which lie before the output.
  std::vector<Value> seeds;
  // If set, the column is instead this total, continued over those rows.
  std::optional<RunningTotal> total;
};

// As `run`. The arguments' entries for the fed-back columns are ignored.
std::optional<Area> run_recurrence(const Program& program, const plan::StageArguments& arguments,
                                   const Context& context, std::span<const Feedback> feedback);

}  // namespace filldown::cpu
