// The hyperbolic functions and their inverses without branches, each within 1 ulp.
#pragma once
#include "math/logarithm.cl"
#include "math/trigonometry.cl"

// sinh(|x|) is 2^exponent * odd / base, and cosh(x) the same with `even`.
typedef struct {
  double exponent;
  Wide odd;
  Wide even;
  Wide base;
} HyperbolaPoint;

// With E = exp(|x|), sinh is (E - 1)(E + 1) / 2E, in which nothing cancels but the exact E - 1.
FN HyperbolaPoint hyperbola_at(double x) {
  const Exponential e = split_exp(wide(fabs(x), 0));
  // 1, on the scale of the significand. Past this bound it no longer counts.
  const double one = power_of_two(-lesser(e.exponent, 80));
  const Wide odd = wide_product(wide_sum(ordered_exact_sum(1, -one), e.excess),
                                wide_sum(ordered_exact_sum(1, one), e.excess));
  const HyperbolaPoint point = {e.exponent - 1, odd, wide_sum(odd, wide(2 * one * one, 0)),
                                wide_sum(wide(1, 0), e.excess)};
  return point;
}

FN Result sinh_of(double x) {
  const HyperbolaPoint at = hyperbola_at(x);
  return number(signed_like(x, times_power_of_two(rounded_quotient(at.odd, at.base), at.exponent)));
}

FN Result cosh_of(double x) {
  const HyperbolaPoint at = hyperbola_at(x);
  return number(times_power_of_two(rounded_quotient(at.even, at.base), at.exponent));
}

FN double tanh_of(double x) {
  const HyperbolaPoint at = hyperbola_at(x);
  return signed_like(x, rounded_quotient(at.odd, at.even));
}

FN Result coth_of(Env env, double x) {
  const HyperbolaPoint at = hyperbola_at(x);
  return with_pole(env, x, number(signed_like(x, rounded_quotient(at.even, at.odd))));
}

FN double sech_of(double x) {
  const HyperbolaPoint at = hyperbola_at(x);
  return times_power_of_two(rounded_quotient(at.base, at.even), -at.exponent);
}

FN Result csch_of(Env env, double x) {
  const HyperbolaPoint at = hyperbola_at(x);
  const double magnitude = times_power_of_two(rounded_quotient(at.base, at.odd), -at.exponent);
  return with_pole(env, x, number(signed_like(x, magnitude)));
}

// log(x + sqrt(x^2 + offset)), for x >= 0 and an offset of 1 or -1.
FN double hyperbolic_area(double x, double offset) {
  // For a large x the sum is 2x, which might overflow.
  const bool large = x > 0x1p40;
  const Wide root = wide_root(wide_sum(exact_product(x, x), wide(offset, 0)));
  const Wide sum = wide_if(large, wide(x, 0), wide_sum(wide(x, 0), root));
  Binade binade = split_binade(sum.high);
  binade.exponent += large ? 1 : 0;
  return log_of_binade(binade, sum.low / sum.high);
}

// log((a + b) / (a - b)) / 2, for a > b >= 0.
FN double half_log_ratio(double a, double b) {
  const Wide ratio = wide_quotient(ordered_exact_sum(a, b), ordered_exact_sum(a, -b));
  const double half_log = 0.5 * log_of_binade(split_binade(ratio.high), ratio.low / ratio.high);
  return b < 0x1p-28 * a ? b / a : half_log;
}

FN double asinh_of(double x) {
  return signed_like(x, fabs(x) < 0x1p-28 ? fabs(x) : hyperbolic_area(fabs(x), 1));
}

FN Result acosh_of(double x) { return unless(x < 1, NUM, hyperbolic_area(x, -1)); }

FN Result atanh_of(double x) {
  return unless(fabs(x) >= 1, NUM, signed_like(x, half_log_ratio(1, fabs(x))));
}

FN Result acoth_of(double x) {
  return unless(fabs(x) <= 1, NUM, signed_like(x, half_log_ratio(fabs(x), 1)));
}
