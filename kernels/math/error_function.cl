// The normal distribution, its inverse, erf and erfc without branches, each within a few ulp.
#pragma once
#include "math/logarithm.cl"

// Three steps of Horner's rule, which rounds less than Estrin's scheme.
FN double horner_steps(double x, double c0, double c1, double c2, double rest) {
  return fma(fma(fma(rest, x, c2), x, c1), x, c0);
}

// Q(z) exp(z^2/2) for z >= 0, where Q is the upper tail. Constant past 39, where Q underflows.
FN double normal_tail_ratio(double z) {
  const double x = lesser(z, 39);
  double top = normal_tail_top[9];
  top = horner_steps(x, normal_tail_top[6], normal_tail_top[7], normal_tail_top[8], top);
  top = horner_steps(x, normal_tail_top[3], normal_tail_top[4], normal_tail_top[5], top);
  top = horner_steps(x, normal_tail_top[0], normal_tail_top[1], normal_tail_top[2], top);
  double base = fma(normal_tail_base[10], x, normal_tail_base[9]);
  base = horner_steps(x, normal_tail_base[6], normal_tail_base[7], normal_tail_base[8], base);
  base = horner_steps(x, normal_tail_base[3], normal_tail_base[4], normal_tail_base[5], base);
  base = horner_steps(x, normal_tail_base[0], normal_tail_base[1], normal_tail_base[2], base);
  return top / base;
}

// exp(-z^2/2). It magnifies an error in z by z^2, which is why z is wide.
FN double bell_curve(Wide z) {
  const Wide exponent = exact_product(z.high, -0.5 * z.high);
  return exp_of_wide(wide(exponent.high, fma(-z.high, z.low, exponent.low)));
}

FN double normal_cdf_of_wide(Wide z) {
  const double tail = bell_curve(z) * normal_tail_ratio(fabs(z.high));
  return z.high > 0 ? 1 - tail : tail;
}

FN double normal_cdf(double x) { return normal_cdf_of_wide(wide(x, 0)); }

FN double erfc_of(double x) {
  const double ratio = 2 * normal_tail_ratio(fabs(x) * 0x1.6a09e667f3bcdp0);
  const double tail = exp_of_wide(exact_product(x, -x)) * ratio;
  return x < 0 ? 2 - tail : tail;
}

FN double erf_of(double x) {
  const double z = x * x;
  double series = fma(fma(erf_series[11], z, erf_series[10]), z, erf_series[9]);
  series = horner_steps(z, erf_series[6], erf_series[7], erf_series[8], series);
  series = horner_steps(z, erf_series[3], erf_series[4], erf_series[5], series);
  series = horner_steps(z, erf_series[0], erf_series[1], erf_series[2], series);
  return z <= 1 ? x * series : copysign(1 - erfc_of(fabs(x)), x);
}

typedef struct {
  double top;
  double base;
} Ratio;

FN Ratio probit_centre(double v) {
  double top = fma(probit_centre_top[7], v, probit_centre_top[6]);
  top = horner_steps(v, probit_centre_top[3], probit_centre_top[4], probit_centre_top[5], top);
  top = horner_steps(v, probit_centre_top[0], probit_centre_top[1], probit_centre_top[2], top);
  double base = fma(fma(probit_centre_base[8], v, probit_centre_base[7]), v, probit_centre_base[6]);
  base = horner_steps(v, probit_centre_base[3], probit_centre_base[4], probit_centre_base[5], base);
  base = horner_steps(v, probit_centre_base[0], probit_centre_base[1], probit_centre_base[2], base);
  const Ratio ratio = {top, base};
  return ratio;
}

FN Ratio probit_tail(double v) {
  double top = fma(fma(probit_tail_top[11], v, probit_tail_top[10]), v, probit_tail_top[9]);
  top = horner_steps(v, probit_tail_top[6], probit_tail_top[7], probit_tail_top[8], top);
  top = horner_steps(v, probit_tail_top[3], probit_tail_top[4], probit_tail_top[5], top);
  top = horner_steps(v, probit_tail_top[0], probit_tail_top[1], probit_tail_top[2], top);
  double base = probit_tail_base[12];
  base = horner_steps(v, probit_tail_base[9], probit_tail_base[10], probit_tail_base[11], base);
  base = horner_steps(v, probit_tail_base[6], probit_tail_base[7], probit_tail_base[8], base);
  base = horner_steps(v, probit_tail_base[3], probit_tail_base[4], probit_tail_base[5], base);
  base = horner_steps(v, probit_tail_base[0], probit_tail_base[1], probit_tail_base[2], base);
  const Ratio ratio = {top, base};
  return ratio;
}

// Not negative if a probability that lies so far from a half is for `probit_centre`.
FN double probit_inside(double q) { return fma(-q, q, 0.1875); }

// The z for which normal_cdf(z) = p, for 0 < p < 1. The variables are those of Wichura's AS 241.
FN double probit(double p) {
  const double q = p - 0.5;
  const double inside = probit_inside(q);
  const Ratio centre = probit_centre(inside);
  const Ratio tail = probit_tail(sqrt(fabs(log_of(lesser(p, 1 - p)))) - 1.625);
  return (inside >= 0 ? q * centre.base : copysign(tail.base, q)) /
         (inside >= 0 ? centre.top : tail.top);
}
