// Order statistics of ranges that move with the row, in O(log n) for each cell that comes or goes.
//
// The one part of each index is the column of results. The first setting is a constant of
// kernels/statistics/order.cl.
#pragma once

#include "index/index.hpp"

namespace filldown::index {

// A PICK_ setting. The operands are k, and then the ranges and values of the list.
extern const Recipe moving_pick;

// A RANKING_ setting. The operands are the number, the option and the range.
extern const Recipe moving_ranking;

}  // namespace filldown::index
