// The inverse of the incomplete gamma and beta functions.
//
// By the natural variable both densities are log-concave, so the logarithm of either tail is
// concave, and far out it is a straight line. Halley's method on it takes about three steps.
#pragma once
#include "distributions/tails.cl"
#include "math/error_function.cl"

// The gamma distribution is the limit of the beta distribution in which 1/b is 0.
typedef struct {
  double a;
  double b;
  bool is_gamma;
} Shapes;

// `w` is the exponential of the natural variable.
FN Tail tail_of(Shapes shapes, double w) {
  if (shapes.is_gamma) return gamma_tail(shapes.a, wide(w, 0));
  return beta_tail(shapes.a, shapes.b, shares_of(wide(w, 0), wide(1, 0)));
}

// Cornish and Fisher's expansion, kept near the mode where it would go astray.
FN double first_quantile_guess(Shapes shapes, double z) {
  const double over_a = 1 / shapes.a;
  const double over_b = shapes.is_gamma ? 0 : 1 / shapes.b;
  const double shift = fma(z, sqrt(over_a + over_b), fma(z, z, 2.0) * (over_b - over_a) / 6);
  const double mode = shapes.is_gamma ? shapes.a : shapes.a * over_b;
  const double side_limit = lesser(fabs(z) + 1, 3);
  return mode * antilog(wide(greater(lesser(shift, side_limit), -side_limit), 0));
}

typedef struct {
  double miss;  // log(tail / wanted)
  double step;  // In the natural variable.
} Correction;

FN Correction quantile_correction(Tail tail, bool upper, Wide log_wanted) {
  const bool is_own = tail.is_upper == upper;
  const double other = is_own ? 1 : greater(tail_probability(tail, upper), 0x1p-53);
  const Wide log_tail =
      is_own ? wide_difference(tail.log_density, wide_log_of(tail.fraction)) : wide_log_of(other);
  const double miss = wide_rounded(wide_difference(log_tail, log_wanted));
  const double steepness = is_own ? tail.fraction : greater(density_by(tail, other), 1e-280);
  const double slope = upper ? -steepness : steepness;
  const double newton = -miss / slope;
  const double bend = 0.5 * newton * (tail.drift - slope);
  const Correction correction = {miss, fabs(bend) < 0.5 ? newton / (1 + bend) : newton};
  return correction;
}

// The natural variable at which a tail is p, for 0 <= p <= 1.
LARGE_FN Wide natural_quantile(Shapes shapes, double p, bool of_upper) {
  const bool upper = of_upper != (p > 0.5);
  const double wanted = lesser(p, 1 - p);
  if (wanted == 0) return wide_times(log_of_zero(), upper ? -1 : 1);
  const Wide log_wanted = wide_log_of(wanted);
  const double least = 1e-280;
  const double most = 1e280;
  const double z = probit(wanted);
  double w = greater(lesser(first_quantile_guess(shapes, upper ? -z : z), most), least);
  // The root lies between these, where they are not 0.
  double low = 0;
  double high = 0;
  double reach = 2;
  for (int i = 0; i < 80; ++i) {
    const Tail tail = tail_of(shapes, w);
    if (!is_finite(tail.fraction) || !is_finite(tail.log_density.high)) break;
    const Correction next = quantile_correction(tail, upper, log_wanted);
    const double size = fabs(next.step);
    const bool rises = next.step > 0;
    const bool settled =
        greater(size, fabs(next.miss)) < 1e-6 || lesser(size, fabs(next.miss)) < 1e-15;
    // Past these bounds the line is straight, so one step is exact.
    if (settled || w == (rises ? most : least)) return wide_sum(wide_log_of(w), wide(next.step, 0));

    low = rises ? w : low;
    high = rises ? high : w;
    const double moved = w * antilog(wide(copysign(lesser(size, reach), next.step), 0));
    w = greater(lesser(moved, most), least);
    if (low == 0 || high == 0) {
      reach *= 4;
    } else {
      // Where a tail falls doubly exponentially, the steps stay near 1 however far the root is.
      const bool crawls = size > 0.5 && high > 20 * low && i % 2 == 1;
      if (crawls || w <= low || w >= high) w = sqrt(low) * sqrt(high);
      if (w <= low || w >= high) return wide_log_of(w);
    }
  }
  return wide(no_answer(), 0);
}

FN Wide log_gamma_quantile(double a, double p, bool upper) {
  const Shapes shapes = {a, 0, true};
  return natural_quantile(shapes, p, upper);
}

// log(x / y)
FN Wide log_beta_odds(double a, double b, double p, bool upper) {
  const Shapes shapes = {a, b, false};
  return natural_quantile(shapes, p, upper);
}
