// The t, F, z and chi-square tests, and PROB.
#pragma once
#include "distributions/continuous.cl"
#include "statistics/paired.cl"

// Both tails, for a difference of means and the variance of that difference.
FN Result t_test_from(double difference, double variance, double degrees) {
  if (variance == 0) return error(DIV0);
  if (!is_finite(variance) || !is_finite(difference)) return error(NUM);
  const double t = lesser(fabs(difference) / sqrt(variance), 1e300);
  return number(upper_tail(t_tail(t, degrees)));
}

LARGE_FN Result paired_t_test(Env env, Range a, Range b) {
  const Code code = pairing_error(a, b);
  if (code) return error(code);
  // The two passes of spread.cl, over the differences.
  double n = 0;
  double pivot = 0;
  double offsets = 0;
  Value partner = tagged(0, BLANK);
  for (Cursor at = before_first(); advance_pair(env, &a, &b, &at, &partner); n += 1) {
    if (n == 0) pivot = at.value.number - partner.number;
    offsets = plus_plain_offset(offsets, at.value.number - partner.number, pivot);
  }
  if (n < 2) return error(DIV0);
  const double centre = centre_from(pivot, offsets, n);
  double squares = 0;
  for (Cursor at = before_first(); advance_pair(env, &a, &b, &at, &partner);) {
    const double difference = at.value.number - partner.number;
    squares = plus_plain_deviations(squares, difference, centre, difference, centre);
  }
  return t_test_from(centre, squares / (n * (n - 1)), n - 1);
}

// What keeps two samples from having their variances compared.
FN Code samples_error(Env env, Spread a, Spread b) {
  if (a.error || b.error) return a.error ? a.error : b.error;
  if (a.count >= 2 && b.count >= 2) return OK;
  return is_open_formula(env) ? VALUE : DIV0;
}

LARGE_FN Result unpaired_t_test(Env env, Range first, Range second, bool pooled) {
  const Spread a = spread_of(env, list_of(&first));
  const Spread b = spread_of(env, list_of(&second));
  const Code code = samples_error(env, a, b);
  if (code) return error(code);
  if (pooled) {
    const double degrees = a.count + b.count - 2;
    const double variance = (a.squares + b.squares) / degrees * (1 / a.count + 1 / b.count);
    return t_test_from(a.mean - b.mean, variance, degrees);
  }
  // Welch's degrees of freedom, which are not whole.
  const double from_a = a.squares / (a.count * (a.count - 1));
  const double from_b = b.squares / (b.count * (b.count - 1));
  const double x = from_a / (from_a + from_b);
  const double y = from_b / (from_a + from_b);
  return t_test_from(a.mean - b.mean, from_a + from_b,
                     1 / (x * x / (a.count - 1) + y * y / (b.count - 1)));
}

FN Result t_test(Env env, Range a, Range b, double tails, double type) {
  if (tails < 1 || tails >= 3 || type < 1 || type >= 4) return error(NUM);
  Result p = type < 2 ? paired_t_test(env, a, b) : unpaired_t_test(env, a, b, type < 3);
  p.number *= 0.5 * trunc(tails);
  return p;
}

LARGE_FN Result f_test(Env env, Range first, Range second) {
  const Spread a = spread_of(env, list_of(&first));
  const Spread b = spread_of(env, list_of(&second));
  const Code code = samples_error(env, a, b);
  if (code) return error(code);
  if (a.squares == 0 || b.squares == 0) return error(is_open_formula(env) ? VALUE : DIV0);
  const Tail tail = beta_tail(0.5 * (a.count - 1), 0.5 * (b.count - 1),
                              shares_of(wide(a.squares, 0), wide(b.squares, 0)));
  return number(2 * lesser(lower_tail(tail), upper_tail(tail)));
}

LARGE_FN Result z_test(Env env, Range sample, double x, double sigma) {
  const Spread spread = spread_of(env, list_of(&sample));
  if (spread.error) return error(spread.error);
  if (!is_omitted(sigma) && sigma <= 0) return error(NUM);
  if (spread.count < 2 && is_open_formula(env)) return error(DIV0);
  if (spread.count == 0) return error(NA);
  if (is_omitted(sigma) && spread.squares == 0) return error(DIV0);
  const double deviation = is_omitted(sigma) ? sqrt(spread.squares / (spread.count - 1)) : sigma;
  return number(normal_cdf((x - spread.mean) / deviation * sqrt(spread.count)));
}

LARGE_FN Result chisq_test(Env env, Range actual, Range expected) {
  if (!same_shape(actual, expected) && is_open_formula(env)) return error(NUM);
  const Code code = pairing_error(actual, expected);
  if (code) return error(code);
  const double rows = actual.rows;
  const double columns = actual.columns;
  const double degrees = rows > 1 && columns > 1 ? (rows - 1) * (columns - 1) : rows * columns - 1;
  if (degrees == 0) return error(is_open_formula(env) ? VALUE : NA);
  double sum = 0;
  bool found = false;
  Value e = tagged(0, BLANK);
  for (Cursor at = before_first(); advance_pair(env, &actual, &expected, &at, &e); found = true) {
    if (e.number == 0) return error(DIV0);
    const double miss = at.value.number - e.number;
    sum += miss * miss / e.number;
  }
  if (!found) return error(is_open_formula(env) ? NUM : DIV0);
  if (sum < 0 || !is_finite(sum)) return error(NUM);
  return number(upper_tail(gamma_tail(0.5 * degrees, wide(0.5 * sum, 0))));
}

LARGE_FN Result probability_between(Env env, Range xs, Range chances, double lower, double upper) {
  const Code code = pairing_error(xs, chances);
  if (code) return error(code);
  const double limit = is_omitted(upper) ? lower : upper;
  const double from = is_open_formula(env) ? lesser(lower, limit) : lower;
  const double to = is_open_formula(env) ? greater(lower, limit) : limit;
  const Code invalid = is_open_formula(env) ? VALUE : NUM;
  double inside = 0;
  double total = 0;
  bool found = false;
  Value p = tagged(0, BLANK);
  for (Cursor x = before_first(); advance_pair(env, &xs, &chances, &x, &p); found = true) {
    if (!is_probability(p.number)) return error(invalid);
    total += p.number;
    if (x.value.number >= from && x.value.number <= to) inside += p.number;
  }
  if (!found && !is_open_formula(env)) return error(DIV0);
  return unless(fabs(total - 1) > 1e-7, invalid, inside);
}
