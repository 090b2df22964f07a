// What spares a loop its rows and its rounds.
#pragma once

#include <vector>

#include "base/columns.hpp"
#include "plan/ir/stage.hpp"

namespace filldown::engine {

// Narrows a loop's arguments to one row of each kind, and adds the uniforms that end it.
class LoopRows {
 public:
  // The arguments must not outlive it.
  explicit LoopRows(plan::StageArguments& arguments);

  // After the run: gives every row its results.
  void spread(const plan::StageArguments& arguments) const;

 private:
  // For each row, the one that it became. None is after itself.
  std::vector<int> places_;
  std::vector<std::vector<double>> numbers_;
  std::vector<std::vector<Tag>> tags_;
};

}  // namespace filldown::engine
