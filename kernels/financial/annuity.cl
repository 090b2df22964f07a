// Level payments. With g = (1 + rate)^periods, the amounts of an annuity satisfy
//   present g + payment (1 + rate due) (g - 1) / rate + future = 0,
// where `due` is 1 if payments come at the start of each period, and 0 if at the end.
#pragma once
#include "financial/interest.cl"

// 1 + rate due.
FN double payment_lead(double rate, double type) { return type != 0 ? 1 + rate : 1.0; }

FN Result pmt(double rate, double periods, double present, double future, double type) {
  const Exponential growth = compounded(rate, periods);
  const double owed = fma(present, exp_joined(growth), future);
  const double interest = expm1_joined(growth) * payment_lead(rate, type);
  const double payment = owed * (rate == 0 ? 1.0 : rate) / (rate == 0 ? periods : interest);
  return unless(rate <= -1, NUM, 0 - payment);
}

// A rate below -1 is allowed for whole periods, each of which turns the sign.
FN Result future_value(double rate, double periods, double payment, double present, double type) {
  const bool turns = rate < -1;
  const Exponential size = compounded(turns ? -2 - rate : rate, periods);
  const bool negative = turns & (floor(0.5 * periods) != 0.5 * periods);
  const bool wiped = (rate == -1) & (periods != 0);
  const double growth = exp_joined(size) * (wiped ? 0.0 : negative ? -1.0 : 1.0);
  const double gain = (wiped | negative) ? growth - 1 : expm1_joined(size);
  const double paid = rate == 0 ? periods : payment_lead(rate, type) * gain / rate;
  const bool failed = turns ? periods != floor(periods) : wiped & (periods < 0);
  return unless(failed, turns ? NUM : DIV0, 0 - fma(present, growth, payment * paid));
}

// The equation is the same with time reversed.
FN Result present_value(double rate, double periods, double payment, double future, double type) {
  return future_value(rate, -periods, -payment, future, type);
}

FN Result payment_count(double rate, double payment, double present, double future, double type) {
  const double net = -(present + future);
  const double gain = net * rate / fma(present, rate, payment * payment_lead(rate, type));
  return unless((rate <= -1) | (gain <= -1) | ((rate != 0) & !is_finite(gain)), NUM,
                rate == 0 ? net / payment : log1p_of(gain) / log1p_of(rate));
}

// The share of a loan that `count` payments in arrears repay, after the first `before`. It is a
// product, because a difference of balances would cancel.
FN double repaid_share(double rate, double periods, double before, double count) {
  // Counted from the end at a positive rate, so that no power overflows.
  const double decay = -fabs(log1p_of(rate));
  const double skipped = rate > 0 ? periods - before - count : before;
  const double share =
      exp_of(decay * skipped) * expm1_of(decay * count) / expm1_of(decay * periods);
  return rate == 0 ? count / periods : share;
}

FN bool is_payment_period(Env env, double period, double periods) {
  return (period >= 1) & (is_open_formula(env) ? period <= periods : period < periods + 1);
}

// A first payment in advance has no interest in it.
FN Result interest_payment(Env env, double rate, double period, double periods, double present,
                           double future, double type) {
  const double past = period - 1;
  const double balance = present * repaid_share(rate, periods, past, periods - past) -
                         future * repaid_share(rate, periods, 0, past);
  const double interest = 0 - balance * rate / payment_lead(rate, type);
  return unless((rate <= -1) | !is_payment_period(env, period, periods), NUM,
                ((type != 0) & (period == 1)) ? 0 : interest);
}

FN Result principal_payment(Env env, double rate, double period, double periods, double present,
                            double future, double type) {
  const double repaid = (present + future) * repaid_share(rate, periods, period - 1, 1);
  const double unearned = ((type != 0) & (period == 1)) ? present * rate : 0;
  return unless((rate <= -1) | !is_payment_period(env, period, periods), NUM,
                0 - (repaid + unearned) / payment_lead(rate, type));
}

// The interest, or else the principal, in the payments from `start` to `end`.
FN Result cumulative_part(Env env, double rate, double periods, double present, double start,
                          double end, double type, bool interest) {
  const double first = is_open_formula(env) ? floor(start) : ceil(start);
  const double advance_payments = ((type != 0) & (first == 1)) ? 1 : 0;
  const double before = first - 1 + advance_payments;
  const double count = floor(end) - before;
  const double payment = pmt(rate, periods, present, 0, type).number;
  const double principal =
      -present * repaid_share(rate, periods, before, count) / payment_lead(rate, type);
  const bool failed = (rate <= 0) | (present <= 0) | (start < 1) | (end < start) |
                      (floor(end) > periods) | ((type != 0) & (type != 1));
  return unless(failed, NUM,
                interest ? count * payment - principal : principal + advance_payments * payment);
}

FN Result cumulative_interest(Env env, double rate, double periods, double present, double start,
                              double end, double type) {
  return cumulative_part(env, rate, periods, present, start, end, type, true);
}

FN Result cumulative_principal(Env env, double rate, double periods, double present, double start,
                               double end, double type) {
  return cumulative_part(env, rate, periods, present, start, end, type, false);
}

// For a loan whose principal is repaid in equal parts.
FN Result straight_interest(Env env, double rate, double period, double periods, double present) {
  return unless(periods == 0, is_open_formula(env) ? NUM : DIV0,
                present * rate * (period / periods - 1));
}
