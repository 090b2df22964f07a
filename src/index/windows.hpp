// Totals and moments of ranges that move with the row, in constant time a row.
//
// Results are columns with an element for each row of the group. Nothing is checked for overflow.
// Where a window holds an error, part 0 holds the first one, argument by argument and then row by
// row.
#pragma once

#include "index/index.hpp"

namespace filldown::index {

// Whether a fold over a range of this kind comes in two parts, which the plan combines.
constexpr bool comes_in_halves(bool slides, int height) { return slides && height > 1; }

// A fold of totals.cl over one range. settings[0] is its part. A fixed range gives one value.
extern const Recipe window_fold;

// A count of totals.cl over one moving range, as a flat array for `count_in_window`. settings[0]
// is its part, and settings[1] the offset from the own row of the range's first end that moves.
extern const Recipe window_count;

// SUMPRODUCT of ranges that have one shape and move together.
extern const Recipe window_products;

// The sum of squared deviations of a list of any ranges and values. settings[0] says whether cells
// are seen `inclusively`.
extern const Recipe window_deviations;

// The fields of a `kernel::Scatter`.
enum class ScatterField : std::uint8_t { xy, xx, yy, x_mean, y_mean, count };
inline constexpr int scatter_fields = 6;

// The scatter of two ranges that have one shape and move together, y first, with a part for each
// field. settings[0] has a bit for each field that is wanted, which must include `xy`.
extern const Recipe window_scatter;

}  // namespace filldown::index
