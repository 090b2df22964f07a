// The incomplete gamma and beta functions, of which most distributions are a case.
//
// Both are a power term over a continued fraction. The term is kept as a wide logarithm in
// saddle-point form (Loader, "Fast and accurate computation of binomial probabilities"), in which
// nothing large cancels however large the shapes are. A result that cannot be had is NaN.
#pragma once
#include "math/gamma.cl"

// Stands for the logarithm of 0.
FN Wide log_of_zero(void) { return wide(-1e300, 0); }

FN double no_answer(void) { return as_double(0x7ff8000000000000); }

// Keeps its relative precision near 1, and its range where the quotient overflows.
LARGE_FN Wide log_of_quotient(double a, Wide b) {
  const Wide ratio = wide_quotient(wide(a, 0), b);
  if (ratio.high < 1e-280 || ratio.high > 1e280) {
    return wide_difference(wide_log_of(a), log_of_wide(b));
  }
  return log_of_wide(ordered_exact_sum(ratio.high, ratio.low));
}

// count log(count / mean) + mean - count, with both at least 0.
LARGE_FN Wide deviance(double count, Wide mean) {
  if (count == 0) return mean;
  if (mean.high <= 0) return wide_times(log_of_zero(), -1);
  const Wide logarithm = log_of_quotient(count, mean);
  return wide_sum(wide_times(logarithm, count), wide_sum(mean, wide(-count, 0)));
}

// log(mean^count exp(-mean) / count!)
LARGE_FN Wide log_poisson_term(double count, Wide mean) {
  return wide_times(wide_sum(deviance(count, mean), stirling_rest(count)), -1);
}

// Two parts of 1, each with its own relative precision.
typedef struct {
  Wide x;
  Wide y;
} Shares;

// In proportion to two weights.
LARGE_FN Shares shares_of(Wide first, Wide second) {
  const Wide total = wide_sum(first, second);
  const Shares shares = {wide_quotient(first, total), wide_quotient(second, total)};
  return shares;
}

FN Shares chance_of(double p) {
  const Shares shares = {{p, 0}, exact_sum(1, -p)};
  return shares;
}

// log(x^a y^b (a + b)! / (a! b!))
LARGE_FN Wide log_binomial_term(double a, double b, Shares at) {
  const Wide total = exact_sum(a, b);
  const Wide terms = wide_sum(log_poisson_term(a, wide_product(at.x, total)),
                              log_poisson_term(b, wide_product(at.y, total)));
  return wide_sum(terms, stirling_rest(total.high));
}

// A distribution, seen from one point. Its natural variable is log(x) for the gamma distribution
// and log(x / y) for the beta distribution.
typedef struct {
  // By the natural variable: the logarithm of the density, and its slope.
  Wide log_density;
  double drift;
  // One tail, the one that is not near 1, is the density over the fraction.
  bool is_upper;
  double fraction;
} Tail;

// The continued fraction of DiDonato and Morris (Algorithm 708, BFRAC) for I_x(a, b), in terms of
// r = 1/a, u = b x and drift = a y - b x. Thus x = 0 and r = 0 are valid limits, and give the two
// tails of the gamma distribution. Near the mean it takes some 5 cbrt(shape) steps.
LARGE_FN double tail_fraction(double r, double u, double x, double drift) {
  const double offset = drift + 1;
  double g = 1 / (1 + r);
  double h = g;
  const double leading = h * offset;
  // What follows the leading term, by Lentz's method, and what the last step changed it by.
  double rest = 0;
  double change = 0;
  double above = 0;
  double below = 0;
  for (double m = 1; m <= 30000; m += 1) {
    const double room = m * fma(-m, x, u);
    const double numerator = h * fma(u, r * g, h * x) * room;
    const double next_g = 1 / fma(2 * m + 1, r, 1.0);
    h = fma(m, r, 1.0) * next_g;
    const double denominator = fma(room, r * g, m) + h * fma(m, 2 - x, offset);
    g = next_g;
    const double last_below = below;
    below = 1 / fma(numerator, below, denominator);
    if (m == 1) {
      rest = numerator * below;
      change = rest;
    } else {
      const double ratio = fma(numerator, above, denominator);
      above = 1 / ratio;
      rest *= below * ratio;
      change *= numerator * below * last_below;
    }
    if (!(fabs(change) > 0x1p-56 * fabs(leading + rest))) return leading + rest;
  }
  return no_answer();
}

FN Tail tail_at_end(bool is_upper) {
  const Tail tail = {log_of_zero(), 0, is_upper, 1};
  return tail;
}

LARGE_FN Tail gamma_tail(double a, Wide x) {
  if (x.high <= 0 || x.high > 1e300) return tail_at_end(x.high > 0);
  const double drift = wide_rounded(wide_difference(wide(a, 0), x));
  const bool is_upper = x.high > 1 && drift < 0;
  const Tail tail = {
      wide_sum(log_poisson_term(a, x), wide_log_of(a)), drift, is_upper,
      is_upper ? tail_fraction(0, a, 1, -drift) : tail_fraction(1 / a, x.high, 0, drift)};
  return tail;
}

LARGE_FN Tail beta_tail(double a, double b, Shares at) {
  if (at.x.high <= 0 || at.y.high <= 0) return tail_at_end(at.x.high > 0);
  const double drift = wide_rounded(wide_difference(wide_times(at.y, a), wide_times(at.x, b)));
  const bool is_upper = drift < (a - b) / (a + b + 2);
  const Tail tail = {wide_sum(log_binomial_term(a, b, at), wide_log_of(a * (b / (a + b)))), drift,
                     is_upper,
                     is_upper ? tail_fraction(1 / b, a * at.y.high, at.y.high, -drift)
                              : tail_fraction(1 / a, b * at.x.high, at.x.high, drift)};
  return tail;
}

FN double tail_probability(Tail tail, bool upper) {
  const double own = antilog(tail.log_density) / tail.fraction;
  if (own > 1) return upper == tail.is_upper ? 1 : 0;
  return upper == tail.is_upper ? own : 1 - own;
}

FN double lower_tail(Tail tail) { return tail_probability(tail, false); }

FN double upper_tail(Tail tail) { return tail_probability(tail, true); }

// The density by a variable that changes by `stretch` when the natural one changes by 1.
FN double density_by(Tail tail, double stretch) {
  return antilog(wide_difference(tail.log_density, wide_log_of(stretch)));
}
