// Skewness, kurtosis, mean deviation, and the geometric and harmonic means.
#pragma once
#include "math/gamma.cl"
#include "statistics/spread.cl"

// The sum of the third or fourth powers of the deviations, in units of their root mean square.
LARGE_FN Result standard_moment(Env env, List list, int power, double fewest, double* count) {
  const Spread spread = spread_of(env, list);
  *count = spread.count;
  if (spread.error) return error(spread.error);
  if (spread.count < fewest || spread.squares == 0) return error(DIV0);
  const double unit = sqrt(spread.squares / spread.count);
  double sum = 0;
  for (Cursor at = before_first(); advance(list, &at);) {
    const double z = is_numeric(env, at.value) ? (at.value.number - spread.mean) / unit : 0;
    sum += z * z * (power == 3 ? z : z * z);
  }
  return number(sum);
}

FN Result population_skewness(Env env, List list) {
  double n = 0;
  Result moment = standard_moment(env, list, 3, 3, &n);
  moment.number /= n;
  return moment;
}

FN Result sample_skewness(Env env, List list) {
  double n = 0;
  Result moment = standard_moment(env, list, 3, 3, &n);
  moment.number *= sqrt(fabs((n - 1) / n)) / (n - 2);
  return moment;
}

FN Result sample_kurtosis(Env env, List list) {
  double n = 0;
  Result moment = standard_moment(env, list, 4, 4, &n);
  moment.number = (moment.number * (n + 1) / n - 3 * (n - 1)) * (n - 1) / ((n - 2) * (n - 3));
  return moment;
}

LARGE_FN Result mean_deviation(Env env, List list) {
  const Spread spread = spread_of(env, list);
  if (spread.error) return error(spread.error);
  double sum = 0;
  for (Cursor at = before_first(); advance(list, &at);) {
    sum += is_numeric(env, at.value) ? fabs(at.value.number - spread.mean) : 0;
  }
  return unless(spread.count == 0, is_open_formula(env) ? DIV0 : NUM, sum / spread.count);
}

LARGE_FN Result geometric_mean(Env env, List list) {
  Wide logarithms = wide(0, 0);
  double count = 0;
  double least = 1;
  for (Cursor at = before_first(); advance(list, &at);) {
    if (at.value.tag == ERROR) return error(error_in(at.value));
    if (!is_numeric(env, at.value)) continue;
    logarithms = wide_sum(logarithms, wide_log_of(at.value.number));
    least = lesser(least, at.value.number);
    count += 1;
  }
  if (least == 0 && is_open_formula(env)) return number(0);
  if (count == 0 || least <= 0) return error(NUM);
  return number(antilog(wide_quotient(logarithms, wide(count, 0))));
}

LARGE_FN Result harmonic_mean(Env env, List list) {
  double reciprocals = 0;
  double count = 0;
  double least = 1;
  for (Cursor at = before_first(); advance(list, &at);) {
    if (at.value.tag == ERROR) return error(error_in(at.value));
    if (!is_numeric(env, at.value)) continue;
    reciprocals += 1 / at.value.number;
    least = lesser(least, at.value.number);
    count += 1;
  }
  if (count == 0) return error(is_open_formula(env) ? NUM : NA);
  return unless(least <= 0, NUM, count / reciprocals);
}
