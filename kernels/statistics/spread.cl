// Variance and its kin.
//
// Two passes keep them accurate on a large offset. The first finds the mean as an offset from the
// first number, so that equal numbers are their own mean, and deviate from it by exactly 0.
#pragma once
#include "core/basics.cl"
#include "statistics/totals.cl"

// The steps of the two passes, which plans of short ranges take one by one.

FN double first_number(Env env, Value x, double later) {
  return is_numeric(env, x) ? x.number : later;
}

FN double plus_offset(Env env, double sum, Value x, double pivot) {
  return sum + (is_numeric(env, x) ? x.number - pivot : 0);
}

FN double centre_from(double pivot, double offsets, double count) {
  return pivot + offsets / greater(count, 1);
}

// `y` is a number if `x` is.
FN double plus_deviations(Env env, double sum, Value x, double x_mean, Value y, double y_mean) {
  return sum + (is_numeric(env, x) ? (x.number - x_mean) * (y.number - y_mean) : 0);
}

// The same, for cells that are known to be numbers.

FN double plus_plain_offset(double sum, double x, double pivot) { return sum + (x - pivot); }

FN double plus_plain_deviations(double sum, double x, double x_mean, double y, double y_mean) {
  return sum + (x - x_mean) * (y - y_mean);
}

// The numbers of a list. The other fields mean nothing if `error` is set.
typedef struct {
  double count;
  double mean;     // 0 if there are no numbers.
  double squares;  // The sum of squared deviations from the mean.
  Code error;      // The first in the list, or else NUM for an overflow.
} Spread;

LARGE_FN Spread measure_spread(Env env, List list, bool inclusive) {
  Spread spread = {0, 0, 0, OK};
  double pivot = 0;
  double offsets = 0;
  for (Cursor at = before_first(); advance(list, &at);) {
    const Value x = inclusive ? inclusively(at.value) : at.value;
    spread.error = error_in(x);
    if (spread.error) return spread;
    if (spread.count == 0) pivot = first_number(env, x, 0);
    offsets = plus_offset(env, offsets, x, pivot);
    spread.count += count_term(env, x);
  }
  spread.mean = centre_from(pivot, offsets, spread.count);
  for (Cursor at = before_first(); advance(list, &at);) {
    const Value x = inclusive ? inclusively(at.value) : at.value;
    spread.squares = plus_deviations(env, spread.squares, x, spread.mean, x, spread.mean);
  }
  if (!is_finite(spread.squares)) spread.error = NUM;
  return spread;
}

FN Spread spread_of(Env env, List list) { return measure_spread(env, list, false); }

// Parts, as in totals.cl.

FN Result deviations_of(Env env, List list) {
  const Spread spread = spread_of(env, list);
  return unless(spread.error != OK, spread.error, spread.squares);
}

FN Result deviations_a_of(Env env, List list) {
  const Spread spread = measure_spread(env, list, true);
  return unless(spread.error != OK, spread.error, spread.squares);
}

// The functions, from a sum of squared deviations and a count.

FN Result devsq(double squares, double count) { return unless(count == 0, NUM, squares); }

FN Result sample_variance(double squares, double count) {
  return unless(count < 2, DIV0, squares / (count - 1));
}

FN Result population_variance(double squares, double count) {
  return unless(count < 1, DIV0, squares / count);
}

FN Result sample_deviation(double squares, double count) {
  return unless(count < 2, DIV0, sqrt(fabs(squares / (count - 1))));
}

FN Result population_deviation(double squares, double count) {
  return unless(count < 1, DIV0, sqrt(fabs(squares / count)));
}
