// exp and expm1 without branches, each within 1 ulp. Overflow gives infinity.
#pragma once
#include "math/coefficients.cl"
#include "math/wide.cl"

// Polynomials are spelled out from these, by Estrin's scheme: its chains are short, and a loop in a
// body would keep the loop over rows from being vectorised.
FN double cubic(double x, double c0, double c1, double c2, double c3) {
  return fma(fma(c3, x, c2), x * x, fma(c1, x, c0));
}

// For a whole k from -1022 to 1023. The sum leaves the biased exponent in the lowest bits.
FN double power_of_two(double k) { return as_double(as_ulong(k + (0x1p52 + 1023)) << 52); }

// For a whole k from -2044 to 2046.
FN double times_power_of_two(double x, double k) {
  const double first = rint(0.5 * k);
  return x * power_of_two(first) * power_of_two(k - first);
}

// 2^exponent * (1 + excess), with the excess good to about 2^-58.
typedef struct {
  double exponent;
  Wide excess;
} Exponential;

// For |x.low| below 2^-40, unless x.high is out of range anyway.
FN Exponential split_exp(Wide x) {
  const bool in_range = fabs(x.high) < 1000;
  const double high = in_range ? x.high : copysign(1000.0, x.high);
  const double k = rint(high * 0x1.71547652b82fep0);
  // exp(x) = 2^k exp(r) (1 + shift), and r is exact.
  const double r = fma(k, -0x1.62e42fefa39efp-1, high);
  const double shift = fma(k, -0x1.abc9e3b39803fp-56, in_range ? x.low : 0);

  const double square = r * r;
  const double fourth = square * square;
  const double upper = fma(fma(exp_series[9], r, exp_series[8]), fourth,
                           cubic(r, exp_series[4], exp_series[5], exp_series[6], exp_series[7]));
  const double series =
      fma(upper, fourth, cubic(r, exp_series[0], exp_series[1], exp_series[2], exp_series[3]));
  const double head = fma(r, 0.5 * r, r);
  const double tail = fma(r * square, series, fma(r, 0.5 * r, r - head));
  const Exponential result = {k, {head, fma(shift, tail, tail) + fma(shift, head, shift)}};
  return result;
}

FN Wide exp_significand(Exponential e) {
  const Wide sum = ordered_exact_sum(1, e.excess.high);
  return wide(sum.high, sum.low + e.excess.low);
}

FN double exp_joined(Exponential e) {
  return times_power_of_two(wide_rounded(exp_significand(e)), e.exponent);
}

FN double expm1_joined(Exponential e) {
  // 2^k (excess + 1 - 2^-k). Past these bounds one of the terms no longer counts.
  const double k = greater(e.exponent, -80);
  const Wide base = exact_sum(1, -power_of_two(-lesser(k, 80)));
  const Wide sum = ordered_exact_sum(base.high, e.excess.high);
  return times_power_of_two(sum.high + ((sum.low + base.low) + e.excess.low), k);
}

FN double exp_of_wide(Wide x) { return exp_joined(split_exp(x)); }

FN double exp_of(double x) { return exp_of_wide(wide(x, 0)); }

FN double expm1_of(double x) { return expm1_joined(split_exp(wide(x, 0))); }
