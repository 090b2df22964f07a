// Puts the steps of a model in an order in which few values are alive at once, so that they stay in
// the cache or in registers, and in which the rows of a loop follow each other alike.
#pragma once

#include <span>
#include <vector>

#include "plan/ir/stage.hpp"

namespace filldown::model {

// Keeps only what the outputs and the watched steps need.
plan::Stage arrange(std::vector<plan::Step> steps, std::span<const int> outputs,
                    std::span<const int> watched);

}  // namespace filldown::model
