// log, log1p and pow without branches, each within 1 ulp. Outside its domain a function here gives
// a meaningless number, so callers check the domain.
#pragma once
#include "math/exponential.cl"

// 2^exponent * (1 + excess), where 1 + excess lies between sqrt(1/2) and sqrt(2).
typedef struct {
  double exponent;
  double excess;
} Binade;

FN Binade split_binade(double x) {
  const bool subnormal = x < 0x1p-1022;
  const u64 root_half = 0x3fe6a09e667f3bcd;
  const u64 bits = as_ulong(x * (subnormal ? 0x1p54 : 1.0)) + (0x3ff0000000000000 - root_half);
  // Below 2^52 as the significand of 2^52, because AVX2 cannot convert 64-bit integers.
  const double biased = as_double((bits >> 52) | 0x4330000000000000);
  const Binade binade = {biased - (subnormal ? 0x1p52 + 1077 : 0x1p52 + 1023),
                         as_double((bits & 0x000fffffffffffff) + root_half) - 1};
  return binade;
}

// The u for which log(1 + f) = 2 atanh(u/2) = u + u^3/12 + u^5/80 + ...
FN Wide atanh_argument(double f) {
  const double inverse = 1 / fma(0.5, f, 1.0);
  const double u = f * inverse;
  return wide(u, fma(-u, 0.5 * f, f - u) * inverse);
}

FN double log_series_at(double z) {
  const double upper = cubic(z, log_series[4], log_series[5], log_series[6], log_series[7]);
  const double lower = fma(fma(log_series[3], z, log_series[2]), z, log_series[1]);
  return fma(fma(upper, z * z * z, lower), z, log_series[0]);
}

// k log(2) + x, for a whole k and |x| <= log(2)/2.
FN Wide plus_octaves(double k, double x) {
  const double sum = fma(k, 0x1.62e42fefa39efp-1, x);
  return wide(sum, fma(k, 0x1.abc9e3b39803fp-56, fma(k, 0x1.62e42fefa39efp-1, -sum) + x));
}

// The logarithm plus a correction far below it, rounded once.
FN double log_of_binade(Binade x, double correction) {
  const Wide u = atanh_argument(x.excess);
  const double square = u.high * u.high;
  const Wide head = plus_octaves(x.exponent, u.high);
  const double series = fma(square, log_series_at(square), 1.0 / 12);
  return head.high + fma(u.high * square, series, (head.low + correction) + u.low);
}

FN double log_of(double x) { return log_of_binade(split_binade(x), 0); }

FN double log1p_of(double x) {
  const double sum = 1 + x;
  Binade binade = split_binade(sum);
  const double lost = (x - (sum - 1)) / sum;
  const bool near_one = binade.exponent == 0;
  binade.excess = near_one ? x : binade.excess;
  return log_of_binade(binade, near_one ? 0 : lost);
}

// Good to about 2^-64, so that it can be multiplied by a large exponent.
FN Wide wide_log(double x) {
  const Binade binade = split_binade(x);
  const Wide u = atanh_argument(binade.excess);
  const Wide square = exact_product(u.high, u.high);
  const Wide cube = wide_times(square, u.high);
  const double rest = square.high * log_series_at(square.high);
  const Wide series = ordered_exact_sum(1.0 / 12, rest);
  const Wide higher = wide_product(cube, wide(series.high, series.low + 0x1.5555555555555p-58));
  const Wide sum = ordered_exact_sum(u.high, higher.high);
  // The slope of 2 atanh(u/2) carries u.low over.
  const double quarter = 0.25 * square.high;
  const double carried = fma(u.low, fma(quarter, quarter, quarter), u.low);
  const Wide head = plus_octaves(binade.exponent, sum.high);
  return wide(head.high, head.low + (sum.low + (higher.low + carried)));
}

// For x > 0. The error before the last rounding is so small that a representable result is exact.
FN double pow_of(double x, double y) { return exp_of_wide(wide_times(wide_log(x), y)); }
