// The circular functions and their inverses without branches, each within 1 ulp. Callers check the
// domain.
#pragma once
#include "math/circular_coefficients.cl"
#include "math/exponential.cl"

FN Wide wide_negated(Wide x) { return wide(-x.high, -x.low); }

FN Wide wide_if(bool condition, Wide a, Wide b) {
  return wide(condition ? a.high : b.high, condition ? a.low : b.low);
}

// For x >= 0.
FN Wide wide_root(Wide x) {
  const double root = sqrt(x.high);
  return wide(root, (fma(-root, root, x.high) + x.low) / greater(2 * root, 0x1p-1000));
}

FN double rounded_quotient(Wide a, Wide b) { return wide_rounded(wide_quotient(a, b)); }

// The same angle, brought below 2^13 with an error of less than 2^-90. For |x| <= 2^64.
FN Wide without_whole_turns(double x) {
  const double k = 4 * rint(x * 0x1.45f306dc9c883p-3);
  const Wide first = exact_product(k, half_pi_pieces[0]);
  const Wide second = exact_product(-k, half_pi_pieces[1]);
  return wide_sum(exact_sum(x - first.high, -first.low),
                  wide(second.high, fma(-k, half_pi_pieces[2], second.low)));
}

typedef struct {
  Wide sine;
  Wide cosine;
} CirclePoint;

// For |r| <= pi/4.
FN CirclePoint circle_near_zero(Wide r) {
  const Wide square = exact_product(r.high, r.high);
  const double z = square.high;
  const double cube = z * z * z;

  const double odd = fma(fma(fma(sine_series[6], z, sine_series[5]), z, sine_series[4]), cube,
                         fma(fma(sine_series[3], z, sine_series[2]), z, sine_series[1]));
  const double shrink = fma(z, sine_series[0], fma(z * z, odd, square.low * sine_series[0]));
  const double sine = fma(r.high, shrink, r.high);

  const double even =
      fma(fma(fma(cosine_series[5], z, cosine_series[4]), z, cosine_series[3]), cube,
          fma(fma(cosine_series[2], z, cosine_series[1]), z, cosine_series[0]));
  const Wide head = ordered_exact_sum(1, -0.5 * z);
  const double tail = fma(z * z, even, fma(-r.low, sine, fma(-0.5, square.low, head.low)));

  const CirclePoint point = {{sine, fma(r.low, head.high, fma(r.high, shrink, r.high - sine))},
                             ordered_exact_sum(head.high, tail)};
  return point;
}

// For |x| <= 2^27. Cody and Waite's reduction, whose first step is exact.
FN CirclePoint circle_at(Wide x) {
  const double k = rint(x.high * 0x1.45f306dc9c883p-1);
  const Wide second = exact_product(-k, half_pi_pieces[1]);
  const Wide sum = exact_sum(fma(-k, half_pi_pieces[0], x.high), second.high);
  const double low = fma(-k, half_pi_pieces[2], second.low) + (sum.low + x.low);
  const CirclePoint near = circle_near_zero(ordered_exact_sum(sum.high, low));

  const double quadrant = k - 4 * floor(0.25 * k);
  const bool swapped = fabs(quadrant - 2) == 1;
  const Wide sine = wide_if(swapped, near.cosine, near.sine);
  const Wide cosine = wide_if(swapped, near.sine, near.cosine);
  const CirclePoint point = {wide_if(quadrant >= 2, wide_negated(sine), sine),
                             wide_if(fabs(quadrant - 1.5) < 1, wide_negated(cosine), cosine)};
  return point;
}

// The angle, from 0 to pi, of a point with y >= 0. The larger of |x| and y is at least 2^-900, and
// their sum is finite.
FN double angle_of(Wide x, Wide y) {
  const bool behind = x.high < 0;
  const Wide run = wide_if(behind, wide_negated(x), x);
  // The point is turned back by the nearest multiple of pi/4, which leaves a slope t.
  const bool flat = y.high <= 0.4142 * run.high;
  const bool steep = run.high < 0.4142 * y.high;
  const Wide up = wide_if(steep, wide_negated(run), wide_sum(y, wide_negated(run)));
  const Wide along = wide_if(steep, y, wide_sum(y, run));
  const Wide t = wide_quotient(wide_if(flat, y, up), wide_if(flat, run, along));
  const double eighths = flat ? 0.0 : steep ? 2.0 : 1.0;

  const double z = t.high * t.high;
  const double fourth = (z * z) * (z * z);
  const double upper = fma(cubic(z, arctangent_series[8], arctangent_series[9],
                                 arctangent_series[10], arctangent_series[11]),
                           fourth,
                           cubic(z, arctangent_series[4], arctangent_series[5],
                                 arctangent_series[6], arctangent_series[7]));
  const double lower =
      cubic(z, arctangent_series[1], arctangent_series[2], arctangent_series[3], upper);
  const double tail = fma(t.high * z, fma(lower, z, arctangent_series[0]), fma(-z, t.low, t.low));

  // The first piece of pi/2 ends in three zero bits, so its multiples are exact.
  const double quarters = 0.5 * (behind ? 4 - eighths : eighths);
  const Wide sum = ordered_exact_sum(quarters * half_pi_pieces[0], behind ? -t.high : t.high);
  return sum.high + (fma(quarters, half_pi_pieces[1], sum.low) + (behind ? -tail : tail));
}

// sqrt(1 - x^2), for |x| <= 1.
FN Wide other_leg(double x) { return wide_root(wide_sum(wide(1, 0), exact_product(x, -x))); }
