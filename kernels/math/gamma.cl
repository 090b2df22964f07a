// The gamma function, through wide logarithms: they neither overflow nor lose digits to exp.
#pragma once
#include "math/logarithm.cl"

FN Wide wide_difference(Wide a, Wide b) { return wide_sum(a, wide(-b.high, -b.low)); }

// One copy serves the many calls of the distributions.
LARGE_FN Wide log_of_wide(Wide x) {
  const Wide head = wide_log(x.high);
  return wide_sum(head, wide(x.low / x.high, 0));
}

FN Wide wide_log_of(double x) { return log_of_wide(wide(x, 0)); }

// NaN stays NaN. Its sign differs between back ends, so `exp_of_wide` must not see it.
LARGE_FN double antilog(Wide x) { return x.high == x.high ? exp_of_wide(x) : x.high; }

// a log(a) - a
FN Wide stirling_head(double a) {
  return a == 0 ? wide(0, 0) : wide_sum(wide_times(wide_log_of(a), a), wide(-a, 0));
}

// log(a!) - stirling_head(a), by Stirling's series, for a >= 10.
FN Wide stirling_series(double a) {
  const double r = 1 / a;
  const double z = r * r;
  const double upper = cubic(z, 1.0 / 1188, -691.0 / 360360, 1.0 / 156, -3617.0 / 122400);
  const double lower = cubic(z, 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680);
  const Wide half_log_two_pi = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
  const Wide root = wide_sum(wide_times(wide_log_of(a), 0.5), half_log_two_pi);
  return wide_sum(root, wide(r * fma(upper, z * z * z * z, lower), 0));
}

// log(a!), that is log(Gamma(1 + a)), for a >= -1/2.
LARGE_FN Wide log_factorial(double a) {
  if (a >= 10) return wide_sum(stirling_head(a), stirling_series(a));
  const double whole = rint(a);
  const double t = a - whole;
  double series = 0;
  for (int i = 19; i > 0; --i) series = fma(series, t, log_gamma_series[i]);
  const Wide base = wide_times(wide_sum(exact_product(series, t), wide(log_gamma_series[0], 0)), t);
  if (whole <= 0) return wide_difference(base, log_of_wide(exact_sum(1, t)));
  Wide product = wide(1, 0);
  for (double factor = 2; factor <= whole; factor += 1) product = wide_times(product, t + factor);
  return wide_sum(base, log_of_wide(product));
}

// log(a!) - stirling_head(a), for a >= 0: what is left of a factorial once its powers have
// cancelled.
LARGE_FN Wide stirling_rest(double a) {
  return a >= 10 ? stirling_series(a) : wide_difference(log_factorial(a), stirling_head(a));
}

// For x > 0.
FN Wide wide_log_gamma(double x) {
  return x < 0.5 ? wide_difference(log_factorial(x), wide_log_of(x)) : log_factorial(x - 1);
}

FN Result log_gamma(double x) {
  return x <= 0 ? error(NUM) : number(wide_rounded(wide_log_gamma(x)));
}

LARGE_FN Result gamma_function(double x) {
  if (x > 0) return number(antilog(wide_log_gamma(x)));
  const double whole = rint(x);
  const double t = x - whole;
  if (t == 0) return error(NUM);
  // Euler's reflection formula, in which pi t / sin(pi t) is t! (-t)!.
  const Wide reflection = wide_sum(log_factorial(t), log_factorial(-t));
  const Wide divisor = wide_sum(log_factorial(-x), wide_log_of(fabs(t)));
  const double size = antilog(wide_difference(reflection, divisor));
  const bool even = whole == 2 * trunc(0.5 * whole);
  return number(copysign(size, even ? t : -t));
}
