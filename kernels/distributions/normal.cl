// The normal and lognormal distributions and their relatives, all without branches.
#pragma once
#include "math/error_function.cl"

// The fallback of an optional argument whose absence no ordinary number can stand for.
TABLE double omitted_argument[1] = {-0x1.fffffffffffffp1023};

FN bool is_omitted(double x) { return x == omitted_argument[0]; }

FN Wide z_score(Wide x, double mean, double deviation) {
  return wide_quotient(wide_sum(x, wide(-mean, 0)), wide(deviation, 0));
}

// The density is that of a variable which changes by `stretch` when z changes by 1.
FN double normal_at(Wide z, double stretch, double cumulative) {
  return cumulative != 0 ? normal_cdf_of_wide(z) : bell_curve(z) * 0x1.9884533d43651p-2 / stretch;
}

FN double norm_s_dist(double z, double cumulative) { return normal_at(wide(z, 0), 1, cumulative); }

FN double normal_density(double z) { return norm_s_dist(z, 0); }

FN Result norm_dist(double x, double mean, double deviation, double cumulative) {
  const Wide z = wide_quotient(exact_sum(x, -mean), wide(deviation, 0));
  return unless(deviation <= 0, NUM, normal_at(z, deviation, cumulative));
}

FN Result norm_inv(Env env, double p, double mean, double deviation) {
  const Code at_ends = is_open_formula(env) ? VALUE : NUM;
  const bool outside = (deviation <= 0) | (p < 0) | (p > 1);
  const Result result = {fma(probit(p), deviation, mean), outside                 ? (Code)NUM
                                                          : ((p == 0) | (p == 1)) ? at_ends
                                                                                  : (Code)OK};
  return result;
}

FN Result norm_s_inv(Env env, double p) { return norm_inv(env, p, 0, 1); }

FN Result lognorm_dist(Env env, double x, double mean, double deviation, double cumulative) {
  const double y = normal_at(z_score(wide_log(x), mean, deviation), deviation * x, cumulative);
  // A product, because a choice by dialect would keep this long body from being vectorised.
  const double allows_any_x = cumulative * (double)(env.dialect & OPEN_FORMULA);
  const double margin = lesser(deviation, allows_any_x != 0 ? 1 : x);
  return unless(margin <= 0, NUM, x > 0 ? y : 0);
}

FN Result lognorm_inv(double p, double mean, double deviation) {
  const Wide exponent = wide_sum(exact_product(probit(p), deviation), wide(mean, 0));
  const bool failed = (deviation <= 0) | (p <= 0) | (p >= 1) | !is_finite(exponent.high);
  return unless(failed, NUM, exp_of_wide(exponent));
}

FN double normal_from_centre(double z) { return 0.5 * erf_of(z * 0x1.6a09e667f3bcdp-1); }

FN Result standardize(Env env, double x, double mean, double deviation) {
  const Code code = (is_open_formula(env) & (deviation == 0)) ? DIV0 : NUM;
  return unless(deviation <= 0, code, (x - mean) / deviation);
}

FN bool has_no_interval(double alpha, double deviation, double size) {
  return (alpha <= 0) | (alpha >= 1) | (deviation <= 0) | (size < 1);
}

FN Result confidence_norm(double alpha, double deviation, double size) {
  return unless(has_no_interval(alpha, deviation, size), NUM,
                -probit(0.5 * alpha) * deviation / sqrt(fabs(trunc(size))));
}

FN double erf_between(double lower, double upper) {
  const double from = is_omitted(upper) ? 0 : lower;
  const double to = is_omitted(upper) ? lower : upper;
  // Far out on one side both values of erf round to 1, and only their complements differ.
  const double side = copysign(1.0, to);
  const bool far_out = lesser(side * from, side * to) > 0.5;
  const double by_tails = side * erfc_of(fabs(from)) - side * erfc_of(fabs(to));
  return far_out ? by_tails : erf_of(to) - erf_of(from);
}
