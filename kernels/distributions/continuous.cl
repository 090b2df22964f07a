// The gamma, chi-square, beta, F, t, exponential and Weibull distributions, with their domains.
#pragma once
#include "distributions/normal.cl"
#include "distributions/quantile.cl"

// A density that starts as a multiple of x^(shape - 1), at 0.
FN Result density_at_start(double shape, double if_flat, Code if_infinite) {
  return unless(shape < 1, if_infinite, shape == 1 ? if_flat : 0);
}

FN bool is_probability(double p) { return p >= 0 && p <= 1; }

// Degrees of freedom, before they are truncated.
FN bool is_freedom(double degrees) { return degrees >= 1 && degrees <= 1e10; }

// Gamma and chi-square.

LARGE_FN Result gamma_dist(Env env, double x, double shape, double scale, double cumulative) {
  if (x < 0 || shape <= 0 || scale <= 0) return error(NUM);
  if (x == 0 && cumulative == 0) {
    if (is_open_formula(env)) return density_at_start(shape, 1 / scale, DIV0);
    return unless(shape <= 1, NUM, 0);
  }
  const Tail tail = gamma_tail(shape, wide_quotient(wide(x, 0), wide(scale, 0)));
  return number(cumulative != 0 ? lower_tail(tail) : density_by(tail, x));
}

FN Result legacy_gamma_dist(Env env, double x, double shape, double scale, double cumulative) {
  if (is_open_formula(env) && x < 0) return unless(shape <= 0 || scale <= 0, NUM, 0);
  return gamma_dist(env, x, shape, scale, cumulative);
}

FN Result gamma_quantile(double p, double shape, double scale, bool upper) {
  if (!is_probability(p) || shape <= 0 || scale <= 0) return error(NUM);
  return number(antilog(wide_sum(log_gamma_quantile(shape, p, upper), wide_log_of(scale))));
}

FN Result gamma_inv(double p, double shape, double scale) {
  return gamma_quantile(p, shape, scale, false);
}

FN Result chisq_dist(Env env, double x, double degrees, double cumulative) {
  if (x < 0 || !is_freedom(degrees)) return error(NUM);
  const double shape = 0.5 * trunc(degrees);
  if (x > 0 || cumulative != 0) return gamma_dist(env, x, shape, 2, cumulative);
  return is_open_formula(env) ? number(0) : density_at_start(shape, 0.5, NUM);
}

FN Result open_chisq_dist(Env env, double x, double degrees, double cumulative) {
  return x <= 0 ? unless(!is_freedom(degrees), NUM, 0) : chisq_dist(env, x, degrees, cumulative);
}

FN Result chisq_dist_rt(Env env, double x, double degrees) {
  if ((x < 0 && !is_open_formula(env)) || !is_freedom(degrees)) return error(NUM);
  return number(upper_tail(gamma_tail(0.5 * trunc(degrees), wide(0.5 * x, 0))));
}

FN Result chisq_inv(double p, double degrees) {
  return is_freedom(degrees) ? gamma_quantile(p, 0.5 * trunc(degrees), 2, false) : error(NUM);
}

FN Result chisq_inv_rt(double p, double degrees) {
  return is_freedom(degrees) ? gamma_quantile(p, 0.5 * trunc(degrees), 2, true) : error(NUM);
}

// Beta.

LARGE_FN Result beta_dist(double x, double a, double b, double cumulative, double from, double to) {
  if (a <= 0 || b <= 0 || x < from || x > to || from == to) return error(NUM);
  const Shares at = shares_of(exact_sum(x, -from), exact_sum(to, -x));
  const Tail tail = beta_tail(a, b, at);
  if (cumulative != 0) return number(lower_tail(tail));
  if (x == from) return density_at_start(a, b / (to - from), NUM);
  if (x == to) return density_at_start(b, a / (to - from), NUM);
  return number(density_by(tail, (x - from) * at.y.high));
}

FN Result legacy_beta_dist(Env env, double x, double a, double b, double from, double to,
                           double cumulative) {
  if (is_open_formula(env) && (x < from || x > to)) {
    return unless(a <= 0 || b <= 0 || from >= to, NUM, cumulative != 0 && x > to ? 1 : 0);
  }
  return beta_dist(x, a, b, cumulative, from, to);
}

LARGE_FN Result beta_inv(Env env, double p, double a, double b, double from, double to) {
  if (!is_probability(p) || a <= 0 || b <= 0 || from >= to) return error(NUM);
  if ((p == 0 || p == 1) && !is_open_formula(env)) return error(NUM);
  const Wide log_odds = log_beta_odds(a, b, p, false);
  // From the nearer end, whose distance has all its digits.
  const bool past_middle = log_odds.high > 0;
  const double odds = antilog(wide_times(log_odds, past_middle ? -1 : 1));
  const double share = odds / (1 + odds);
  return number(past_middle ? fma(share, from - to, to) : fma(share, to - from, from));
}

// F: the odds of its beta distribution are x top / bottom.

FN Tail f_tail(double x, double top, double bottom) {
  const Wide ratio = wide_quotient(wide(bottom, 0), wide(top, 0));
  return beta_tail(0.5 * top, 0.5 * bottom, shares_of(wide(x, 0), ratio));
}

FN Result f_dist(double x, double top, double bottom, double cumulative) {
  if (x < 0 || !is_freedom(top) || !is_freedom(bottom)) return error(NUM);
  if (x == 0 && cumulative == 0) return density_at_start(0.5 * trunc(top), 1, NUM);
  const Tail tail = f_tail(x, trunc(top), trunc(bottom));
  return number(cumulative != 0 ? lower_tail(tail) : density_by(tail, x));
}

FN Result f_dist_rt(double x, double top, double bottom) {
  if (x < 0 || !is_freedom(top) || !is_freedom(bottom)) return error(NUM);
  return number(upper_tail(f_tail(x, trunc(top), trunc(bottom))));
}

LARGE_FN Result f_quantile(double p, double top, double bottom, bool upper) {
  if (!is_probability(p) || !is_freedom(top) || !is_freedom(bottom)) return error(NUM);
  const Wide log_odds = log_beta_odds(0.5 * trunc(top), 0.5 * trunc(bottom), p, upper);
  return number(antilog(wide_sum(log_odds, wide_log_of(trunc(bottom) / trunc(top)))));
}

FN Result f_inv(Env env, double p, double top, double bottom) {
  return p == 0 && is_open_formula(env) ? error(NUM) : f_quantile(p, top, bottom, false);
}

FN Result f_inv_rt(double p, double top, double bottom) { return f_quantile(p, top, bottom, true); }

// t: its square has the F distribution with one degree of freedom on top.

// The upper tail is the chance of being further from 0 than t.
LARGE_FN Tail t_tail(double t, double degrees) {
  // Beyond this the square could overflow, and the tail is a power of t.
  const double size = lesser(fabs(t), 1e100);
  Tail tail = beta_tail(0.5, 0.5 * degrees, shares_of(exact_product(size, size), wide(degrees, 0)));
  if (size < fabs(t)) {
    const Wide fall = wide_times(wide_log_of(fabs(t) / size), degrees);
    tail.log_density = wide_difference(tail.log_density, fall);
  }
  return tail;
}

FN Result t_dist(double t, double degrees, double cumulative) {
  if (!is_freedom(degrees)) return error(NUM);
  // The natural variable has no place for 0, and the density is flat there.
  const double size = greater(fabs(t), 1e-100);
  const Tail tail = t_tail(size, trunc(degrees));
  if (cumulative == 0) return number(density_by(tail, size));
  return number(t < 0 ? 0.5 * upper_tail(tail) : 1 - 0.5 * upper_tail(tail));
}

FN Result t_dist_rt(double t, double degrees) { return t_dist(-t, degrees, 1); }

FN Result t_dist_tails(double t, double degrees, double tails) {
  if (t < 0 || !is_freedom(degrees) || tails < 1 || tails >= 3) return error(NUM);
  return number(0.5 * trunc(tails) * upper_tail(t_tail(t, trunc(degrees))));
}

FN Result t_dist_2t(double t, double degrees) { return t_dist_tails(t, degrees, 2); }

LARGE_FN Result t_inv_2t(double p, double degrees) {
  if (!is_probability(p) || !is_freedom(degrees)) return error(NUM);
  const Wide log_odds = log_beta_odds(0.5, 0.5 * trunc(degrees), p, true);
  return number(antilog(wide_times(wide_sum(log_odds, wide_log_of(trunc(degrees))), 0.5)));
}

FN Result t_inv(double p, double degrees) {
  Result t = t_inv_2t(2 * lesser(p, 1 - p), degrees);
  t.number = p < 0.5 ? -t.number : t.number;
  return t;
}

FN Result confidence_t(double alpha, double deviation, double size) {
  if (has_no_interval(alpha, deviation, size)) return error(NUM);
  if (size < 2) return error(DIV0);
  Result width = t_inv_2t(alpha, size - 1);
  width.number *= deviation / sqrt(trunc(size));
  return width;
}

// Exponential and Weibull.

FN Result expon_dist(Env env, double x, double rate, double cumulative) {
  const Exponential survival = split_exp(exact_product(x, -rate));
  const double y = cumulative != 0 ? 0 - expm1_joined(survival) : rate * exp_joined(survival);
  return unless((rate <= 0) | ((x < 0) & !is_open_formula(env)), NUM, x < 0 ? 0 : y);
}

LARGE_FN Result weibull_dist(Env env, double x, double shape, double scale, double cumulative) {
  if (x < 0 || shape <= 0 || scale <= 0) return error(NUM);
  if (x == 0) {
    const bool has_limit = cumulative == 0 && is_open_formula(env);
    return has_limit ? density_at_start(shape, 1 / scale, NUM) : number(0);
  }
  const Wide log_ratio = log_of_quotient(x, wide(scale, 0));
  const Wide log_hazard = wide_times(log_ratio, shape);
  if (fabs(log_hazard.high) > 1e4) return number(cumulative != 0 && x > scale ? 1 : 0);
  const Exponential power = split_exp(log_hazard.high < 10 ? log_hazard : wide(10, 0));
  const Wide hazard = wide_times(exp_significand(power), times_power_of_two(1, power.exponent));
  if (cumulative != 0) return number(0 - expm1_of(-wide_rounded(hazard)));
  const Wide log_factor = log_of_quotient(shape, wide(x, 0));
  return number(antilog(wide_difference(wide_sum(log_hazard, log_factor), hazard)));
}
