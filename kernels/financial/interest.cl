// Compound interest on one amount, and prices quoted in fractions.
#pragma once
#include "math/logarithm.cl"
#include "math/rounding.cl"

// (1 + rate)^periods, for rate > -1.
FN Exponential compounded(double rate, double periods) {
  return split_exp(exact_product(log1p_of(rate), periods));
}

// The rate that multiplies an amount by `growth` in so many periods.
FN Result rate_of_growth(double growth, double periods) {
  const double rate = expm1_of(log_of(growth) / periods);
  return unless((growth < 0) | !is_finite(growth), NUM, growth == 0 ? -1.0 : rate);
}

FN Result equivalent_rate(double periods, double present, double future) {
  const Result rate = rate_of_growth(future / present, periods);
  return unless((periods <= 0) | (rate.error != OK), NUM, rate.number);
}

FN Result periods_to_reach(double rate, double present, double future) {
  const double growth = future / present;
  return unless((rate <= 0) | (present <= 0) | (growth <= 0) | !is_finite(growth), NUM,
                log_of(growth) / log1p_of(rate));
}

FN Result effective_rate(Env env, double nominal, double per_year) {
  const double periods = trunc(per_year);
  return unless((is_open_formula(env) ? nominal < 0 : nominal <= 0) | (periods < 1), NUM,
                expm1_joined(compounded(nominal / periods, periods)));
}

FN Result nominal_rate(double effective, double per_year) {
  const double periods = trunc(per_year);
  return unless((effective <= 0) | (periods < 1), NUM,
                periods * expm1_of(log1p_of(effective) / periods));
}

FN Result scheduled_value(Env env, double principal, Range rates) {
  double amount = principal;
  for (Cursor at = before_first(); advance(list_of(&rates), &at);) {
    if (at.value.tag == ERROR) return error(error_in(at.value));
    if (at.value.tag == BLANK) continue;
    if (!is_numeric(env, at.value)) return error(VALUE);
    amount *= 1 + at.value.number;
  }
  return number(amount);
}

// In a quote such as 1.02 for 1 + 2/16, the decimals hold the numerator.
FN Result requoted(double price, double fraction, bool to_decimal) {
  const double denominator = trunc(fraction);
  const double digits = ceil(log_of(denominator - 0.5) * 0x1.bcb7b1526e50ep-2);
  const double scale = power_of_ten(fabs(digits));
  const double whole = trunc(price);
  const double part =
      to_decimal ? (price - whole) * scale / denominator : (price - whole) * denominator / scale;
  return unless(fraction < 1, fraction < 0 ? NUM : DIV0, whole + part);
}

FN Result decimal_price(double price, double fraction) { return requoted(price, fraction, true); }

FN Result fractional_price(double price, double fraction) {
  return requoted(price, fraction, false);
}
