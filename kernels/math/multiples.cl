// Rounding in one direction, to digits or to a multiple. As in rounding.cl, a number stands for its
// first 15 digits, so that 7.1 is a multiple of 0.1.
#pragma once
#include "math/rounding.cl"
#include "math/wide.cl"

// The whole number next to x >= 0, above it if `up`.
FN double next_whole(Wide x, bool up) {
  const double nearest = rint(x.high);
  const double excess = (x.high - nearest) + x.low;
  const bool is_whole = (fabs(excess) * scale_to_15_digits(x.high) < 0.5) & (nearest != 0);
  const double step = up ? (excess > 0 ? 1.0 : 0.0) : (excess < 0 ? -1.0 : 0.0);
  return nearest + (is_whole ? 0 : step);
}

FN Result directed_digits(double x, double digits, bool away) {
  const double scale = lesser(power_of_ten(trunc(fabs(digits))), 1e308);
  const double size = fabs(x);
  const Wide product = exact_product(size, scale);
  // The least double stands in for a quotient that vanishes.
  const double quotient = greater(size / scale, lesser(size, 0x1p-1022));
  const Wide scaled = wide(digits < 0 ? quotient : product.high, digits < 0 ? 0 : product.low);
  const double whole = next_whole(scaled, away);
  const double rounded = copysign(digits < 0 ? whole * scale : whole / scale, x);
  return number(scaled.high < 1e15 ? rounded + 0.0 : x);
}

FN Result round_away(double x, double digits) { return directed_digits(x, digits, true); }

FN Result round_toward_zero(double x, double digits) { return directed_digits(x, digits, false); }

// The sign of the step does not count, and a step of 0 gives 0.
FN double directed_multiple(double x, double step, bool away) {
  const double steps = greater(fabs(x / step), lesser(fabs(x), 0x1p-1022));
  const double rounded = copysign(next_whole(wide(steps, 0), away) * step, x);
  // As in Excel, a count of steps that overflows is an error.
  const double unrounded = is_finite(steps) ? x : steps;
  return step == 0 ? 0 : steps < 0x1p53 ? rounded + 0.0 : unrounded;
}

// A mode other than 0 turns the direction round for a negative number.
FN Result ceiling_math(double x, double step, double mode) {
  return number(directed_multiple(x, step, (x > 0) | (mode != 0)));
}

FN Result floor_math(double x, double step, double mode) {
  return number(directed_multiple(x, step, (x < 0) & (mode == 0)));
}

FN Result ceiling_precise(double x, double step) { return ceiling_math(x, step, 0); }

FN Result floor_precise(double x, double step) { return floor_math(x, step, 0); }

FN Result excel_ceiling(double x, double step) {
  return unless((x > 0) & (step < 0), NUM, ceiling_math(x, step, step < 0 ? 1 : 0).number);
}

FN Result excel_floor(double x, double step) {
  return unless((x != 0) & ((step == 0) | ((x > 0) & (step < 0))), step == 0 ? DIV0 : NUM,
                floor_math(x, step, step < 0 ? 1 : 0).number);
}

FN bool signs_differ(double a, double b) { return ((a < 0) & (b > 0)) | ((a > 0) & (b < 0)); }

// The rows give a step that is left out as this number, just below the least that Excel has.
FN double step_or_default(Env env, double x, double step) {
  return step != 0x1p-1022 ? step : is_open_formula(env) ? copysign(1.0, x) : 0;
}

// In OpenFormula the step has the sign of the number, and only the mode gives the direction.
FN Result ceiling_by_dialect(Env env, double x, double given_step, double mode) {
  const double step = step_or_default(env, x, given_step);
  if (!is_open_formula(env)) return excel_ceiling(x, step);
  return unless(signs_differ(x, step), NUM, ceiling_math(x, step, mode).number);
}

FN Result floor_by_dialect(Env env, double x, double given_step, double mode) {
  const double step = step_or_default(env, x, given_step);
  if (!is_open_formula(env)) return excel_floor(x, step);
  return unless(signs_differ(x, step), NUM, floor_math(x, step, mode).number);
}

FN Result nearest_multiple(Env env, double x, double step) {
  const double steps = fabs(x / step);
  const double rounded = steps < 1e15 ? copysign(round_half_up(steps) * step, x) + 0.0 : x;
  return unless(signs_differ(x, step) & !is_open_formula(env), NUM, step == 0 ? 0 : rounded);
}

FN double next_even(double x) { return copysign(2 * ceil(0.5 * ceil(fabs(x))), x) + 0.0; }

FN double next_odd(double x) {
  const double odd = 2 * floor(0.5 * ceil(fabs(x))) + 1;
  return x < 0 ? -odd : odd;
}

FN Result whole_quotient(Env env, double x, double divisor) {
  const double quotient = x / divisor;
  const double snapped = copysign(round_down_to_whole(fabs(quotient)), quotient);
  return unless(divisor == 0, DIV0, (is_open_formula(env) ? snapped : trunc(quotient)) + 0.0);
}
