// The normal distribution and erfc without branches, within a few ulp, tails included.
#pragma once
#include "math/exponential.cl"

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

FN double normal_cdf(double x) {
  const double tail = exp_of_wide(exact_product(x, -0.5 * x)) * normal_tail_ratio(fabs(x));
  return x > 0 ? 1 - tail : tail;
}

FN double erfc_of(double x) {
  const double ratio = 2 * normal_tail_ratio(fabs(x) * 0x1.6a09e667f3bcdp0);
  const double tail = exp_of_wide(exact_product(x, -x)) * ratio;
  return x < 0 ? 2 - tail : tail;
}
