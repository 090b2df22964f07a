// Bessel functions of whole order. Formulas are numbered as in Abramowitz and Stegun.
#pragma once
#include "math/logarithm.cl"
#include "math/trigonometry.cl"

// Each order costs a step of a recurrence, so there is a limit.
FN bool is_bessel_order(double n) { return n >= 0 && n <= 50000; }

// Miller's backward recurrence, on the ratios of neighbours so that nothing overflows. It gives
// factor * f(n) / (f(0) + 2 f(1) + 2 f(2) + ...) for I; for J the sum has the even orders alone.
// That sum is exp(x) for I (9.6.37) and 1 for J (9.1.46).
LARGE_FN double bessel_by_ratios(double x, int n, bool modified, double factor) {
  const double reach = greater(n, x);
  double ratio = 0;
  double sum = 0;
  double product = factor;
  for (int k = (int)(reach + 20 + 8 * sqrt(reach)); k > 0; --k) {
    const double divisor = fma(modified ? x : -x, ratio, 2.0 * k);
    ratio = x / (divisor != 0 ? divisor : 0x1p-60);
    sum = ratio * (sum + (modified || k % 2 == 0 ? 2 : 0));
    if (k <= n) product *= ratio;
  }
  return product / (1 + sum);
}

// Hankel's expansion (9.2.5 to 9.2.10) of order 0 or 1, for 25 <= x < 2^64.
LARGE_FN double bessel_far_out(double x, int n, bool second_kind) {
  double p = 0;
  double q = 0;
  double term = 1;
  for (int k = 1; k < 24; k += 2) {
    p += term;
    term *= (4.0 * n - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
    q += term;
    term *= ((2 * k + 1) * (2 * k + 1) - 4.0 * n) / (8 * (k + 1) * x);
  }
  // sqrt(2) times the cosine and the sine of x - pi/4. Order 1 and Y each lag a quarter turn more.
  const CirclePoint point = circle_at(without_whole_turns(x));
  const double c = wide_rounded(wide_sum(point.sine, point.cosine));
  const double s = wide_rounded(wide_sum(point.sine, wide_negated(point.cosine)));
  const int lag = n + (second_kind ? 1 : 0);
  const double wave = lag == 0 ? p * c - q * s : lag == 1 ? p * s + q * c : q * s - p * c;
  return wave / sqrt(constant_pi() * x);
}

// From orders 0 and 1 up to order n (9.1.27, 9.6.26).
FN double bessel_upward(double x, int n, bool modified, double zeroth, double first) {
  double lower = zeroth;
  double upper = first;
  for (int k = 1; k <= n; ++k) {
    const double next = fma(2.0 * k / x, upper, modified ? lower : -lower);
    lower = upper;
    upper = next;
  }
  return lower;
}

FN Result bessel_with_parity(double x, int n, double at_magnitude) {
  return number(n % 2 == 1 ? signed_like(x, at_magnitude) : at_magnitude);
}

LARGE_FN Result bessel_j(double x, double order) {
  const double size = fabs(x);
  if (!is_bessel_order(trunc(order)) || size >= 0x1p64) return error(NUM);
  const int n = (int)order;
  // Going up is stable only while the order is below the argument.
  if (size < greater(25, n)) return bessel_with_parity(x, n, bessel_by_ratios(size, n, false, 1));
  const double zeroth = bessel_far_out(size, 0, false);
  const double first = bessel_far_out(size, 1, false);
  return bessel_with_parity(x, n, bessel_upward(size, n, false, zeroth, first));
}

LARGE_FN Result bessel_i(double x, double order) {
  if (!is_bessel_order(trunc(order)) || fabs(x) > 1400) return error(NUM);
  const double root = exp_of(0.5 * fabs(x));
  return bessel_with_parity(x, (int)order,
                            bessel_by_ratios(fabs(x), (int)order, true, root) * root);
}

// Neumann's series in J (9.1.88) of order 0 or 1, for 0 < x < 25.
LARGE_FN double bessel_y_near(double x, int n) {
  double sum = 0;
  for (int k = (int)x + 12; k > 0; --k) {
    sum = (n + 2.0 * k) / (k * (n + k)) * bessel_by_ratios(x, n + 2 * k, false, 1) - sum;
  }
  // The constant is log(2) less Euler's.
  const double lead = (log_of(x) - 0.11593151565841245 - n) * bessel_by_ratios(x, n, false, 1);
  const double pole = n == 0 ? 0 : bessel_by_ratios(x, 0, false, 1) / x;
  return (lead + sum - pole) / half_pi_pieces[0];
}

LARGE_FN Result bessel_y(double x, double order) {
  if (!is_bessel_order(trunc(order)) || x <= 0 || x >= 0x1p64) return error(NUM);
  const double zeroth = x < 25 ? bessel_y_near(x, 0) : bessel_far_out(x, 0, true);
  const double first = x < 25 ? bessel_y_near(x, 1) : bessel_far_out(x, 1, true);
  return number(bessel_upward(x, (int)order, false, zeroth, first));
}

// For orders 0 and 1: the polynomials of 9.8.5 and 9.8.7, then those of 9.8.6 and 9.8.8.
TABLE double bessel_k_fits[28] = {
    -0.57721566, 0.42278420,  0.23069756,  0.03488590,  0.00262698,  0.00010750,  0.00000740,
    1,           0.15443144,  -0.67278579, -0.18156897, -0.01919402, -0.00110404, -0.00004686,
    1.25331414,  -0.07832358, 0.02189568,  -0.01062446, 0.00587872,  -0.00251540, 0.00053208,
    1.25331414,  0.23498619,  -0.03655620, 0.01504268,  -0.00780353, 0.00325614,  -0.00068245};

// Order 0 or 1 as LibreOffice has it, which is right to about seven digits.
LARGE_FN double bessel_k_fitted(double x, int n) {
  const bool is_far = x > 2;
  const double t = is_far ? 2 / x : 0.25 * x * x;
  double fit = 0;
  for (int k = 6; k >= 0; --k) fit = fit * t + bessel_k_fits[(is_far ? 14 : 0) + 7 * n + k];
  if (is_far) return exp_of(-x) / sqrt(x) * fit;
  const double lead = (log_of(x) - log_of(2.0)) * bessel_i(x, n).number;
  return n == 0 ? fit - lead : lead + fit / x;
}

// The trapezoidal rule on the integral of exp(-x cosh t) cosh(n t) (9.6.24) converges
// geometrically. exp(-x) is split in two, so that a high order survives where order 0 underflows.
LARGE_FN Result bessel_k(Env env, double x, double order) {
  if (!is_bessel_order(trunc(order)) || x <= 0) return error(NUM);
  if (is_open_formula(env)) {
    return number(bessel_upward(x, (int)order, true, bessel_k_fitted(x, 0), bessel_k_fitted(x, 1)));
  }
  const double step = 0.5 / sqrt(x + 8);
  double zeroth = 0.5;
  double first = 0.5;
  // The least x takes 4,200 steps.
  for (double k = 1, height = 1; height > 0x1p-70; k += 1) {
    const double rise = expm1_of(0.5 * k * step);
    const double chord = rise * ((rise + 2) / (rise + 1));  // 2 sinh(t/2)
    height = exp_of(-0.5 * (x * chord) * chord);
    zeroth += height;
    first += height * fma(0.5 * chord, chord, 1.0);
  }
  const double root = exp_of(-0.5 * x);
  const double scale = step * root;
  return number(bessel_upward(x, (int)order, true, zeroth * scale, first * scale) * root);
}
