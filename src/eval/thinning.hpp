// Leaving out the rows of long arrays that make no difference to a function: those that a mask
// rejects, and those below the last used row. A few of each kind stay, in their order, so the
// function meets the same first error and adds in the same order.
#pragma once

#include <climits>
#include <functional>
#include <vector>

#include "eval/series.hpp"

namespace filldown::eval {

// How many cells with one value can make a difference.
using Copies = std::function<int(Value)>;
inline constexpr int every_copy = INT_MAX;

struct Thinned {
  // What is left of each array.
  SmallVector<Array, 2> arrays;
  // Empty if the rows that are left follow each other from `first`.
  std::vector<int> list;
  int first = 0;

  Rows rows() const { return list.empty() ? Rows{first, arrays[0].rows()} : Rows::of(list); }
};

// By `Function::reduction`.
Copies copies_for(const functions::Context& context, const Function& function);

// Of tall series of one shape that a function takes row by row, from row `first` on.
Thinned thin(const Site& site, std::span<const Operand> arrays, const Copies& copies,
             int first = 0);

// Replaces the series among the arguments that a function reduces.
void thin_arguments(const Site& site, const Function& function, std::span<Operand> arguments);

}  // namespace filldown::eval
