// Totals and moments of ranges that move with the row, in constant time a row.
//
// Results are columns with an element for each row of the group. Nothing is checked for overflow.
// Where a window holds an error, part 0 holds the first one, argument by argument and then row by
// row.
#pragma once

#include "index/index.hpp"

namespace filldown::index {

struct FoldSettings {
  int part;
};

// A fold of totals.cl over one range. A fixed range gives one value.
extern const Recipe<FoldSettings> window_fold;

struct CountSettings {
  int part;
  // From the own row, of the range's first end that moves.
  int offset;
};

// A count of totals.cl over one moving range, as a flat array for `count_in_window`.
extern const Recipe<CountSettings> window_count;

// SUMPRODUCT of ranges that have one shape and move together.
extern const Recipe<> window_products;

// Of a list of any ranges and values.
extern const Recipe<functions::Deviations> window_deviations;

struct ScatterSettings {
  // A bit for each `functions::ScatterField`, `xy` always among them.
  int wanted;
};

// The scatter of two ranges that have one shape and move together, y first, with a part for each
// field.
extern const Recipe<ScatterSettings> window_scatter;

}  // namespace filldown::index
