// Prices, yields and durations of coupon bonds, per 100 of face value. Sums over coupons have
// closed forms, so a long bond costs no more than a short one.
#pragma once
#include "financial/coupons.cl"
#include "financial/interest.cl"

// What a buyer gets. Times are in coupon periods.
typedef struct {
  double wait;  // Until the next coupon.
  double next_coupon;
  double later_coupons;  // How many.
  double coupon;
  double redemption;
  double accrued;
  double frequency;
  bool is_valid;
} Bond;

// The present value of a bond's payments, and their mean time, weighted by it.
typedef struct {
  double value;
  double duration;
} Valuation;

// 1 / (e^x - 1) - 1 / x, from the Bernoulli numbers where that would cancel.
FN double inverse_expm1_excess(double x) {
  const double series = cubic(x * x, 1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600);
  return fabs(x) < 0.1 ? fma(x, series, -0.5) : 1 / expm1_of(x) - 1 / x;
}

// `force` is log(1 + the yield per period).
LARGE_FN Valuation bond_valuation(Bond bond, double force) {
  const double count = bond.later_coupons;
  const Exponential last = split_exp(exact_product(-force, count));
  const double coupons = bond.coupon * (force == 0 ? count : -expm1_joined(last) / expm1_of(force));
  const double coupon_time =
      1 + inverse_expm1_excess(force) - count * inverse_expm1_excess(count * force);
  const double principal = bond.redemption * exp_joined(last);
  const double total = bond.next_coupon + coupons + principal;
  const Valuation valuation = {total * exp_of(-force * bond.wait),
                               bond.wait + (coupons * coupon_time + principal * count) / total};
  return valuation;
}

FN Result bond_price(Bond bond, double yield) {
  if (!bond.is_valid || yield < 0) return error(NUM);
  return number(bond_valuation(bond, log1p_of(yield / bond.frequency)).value - bond.accrued);
}

// The logarithm of the value is convex in the force of interest, and its slope is minus the
// duration, so Newton's method converges from any start.
FN Result bond_yield(Bond bond, double price) {
  if (!bond.is_valid || price <= 0) return error(NUM);
  const double paid = price + bond.accrued;
  double force = log1p_of(bond.coupon / paid);
  for (int i = 0; i < 100; ++i) {
    const Valuation valuation = bond_valuation(bond, force);
    const double ratio = valuation.value / paid;
    if (!(ratio > 0 && is_finite(ratio) && valuation.duration > 0)) break;
    const double gap = log_of(ratio);
    force += gap / valuation.duration;
    if (fabs(gap) < 1e-9) return number(bond.frequency * expm1_of(force));
  }
  return error(NUM);
}

// Excel takes the days to the next coupon as the rest of a nominal period, under every basis.
FN Bond regular_bond(Env env, double settlement, double maturity, double rate, double redemption,
                     double frequency, double basis) {
  const Settlement at = settlement_of(env, settlement, maturity, frequency, basis);
  const double coupon = 100 * rate / trunc(frequency);
  const double left = is_open_formula(env) ? at.days_left : at.period.days - at.days_past;
  const Bond bond = {left / at.period.days,
                     coupon,
                     -1.0 - at.period.index,
                     coupon,
                     redemption,
                     coupon * at.days_past / at.period.days,
                     trunc(frequency),
                     at.is_valid && rate >= 0 && redemption > 0};
  return bond;
}

// In its last period, Excel discounts a bond at simple interest.
FN bool is_note(Env env, Bond bond) { return bond.later_coupons == 0 && !is_open_formula(env); }

FN Note last_period_note(Bond bond) {
  const Note note = {bond.redemption + bond.next_coupon, bond.accrued, bond.wait / bond.frequency,
                     bond.is_valid};
  return note;
}

FN Result regular_price(Env env, double settlement, double maturity, double rate, double yield,
                        double redemption, double frequency, double basis) {
  const Bond bond = regular_bond(env, settlement, maturity, rate, redemption, frequency, basis);
  return is_note(env, bond) ? note_price(last_period_note(bond), yield) : bond_price(bond, yield);
}

FN Result regular_yield(Env env, double settlement, double maturity, double rate, double price,
                        double redemption, double frequency, double basis) {
  const Bond bond = regular_bond(env, settlement, maturity, rate, redemption, frequency, basis);
  return is_note(env, bond) ? note_yield(last_period_note(bond), price) : bond_yield(bond, price);
}

// LibreOffice counts the times back from a maturity that is YEARFRAC away.
FN Result macaulay_duration(Env env, double settlement, double maturity, double rate, double yield,
                            double frequency, double basis) {
  Bond bond = regular_bond(env, settlement, maturity, rate, 100, frequency, basis);
  if (!bond.is_valid || yield < 0) return error(NUM);
  if (is_open_formula(env)) {
    const double years = year_fraction(env, settlement, maturity, basis).number;
    bond.wait = years * bond.frequency - bond.later_coupons;
  }
  return number(bond_valuation(bond, log1p_of(yield / bond.frequency)).duration / bond.frequency);
}

FN Result modified_duration(Env env, double settlement, double maturity, double rate, double yield,
                            double frequency, double basis) {
  Result years = macaulay_duration(env, settlement, maturity, rate, yield, frequency, basis);
  years.number /= 1 + yield / trunc(frequency);
  return years;
}

// An odd period is measured in the quasi-coupon periods that a regular schedule would have had, as
// in the Securities Industry Association's Standard Securities Calculation Methods.

FN Bond odd_first_bond(Env env, double settlement, double maturity, double issue,
                       double first_coupon, double rate, double redemption, double frequency,
                       double basis) {
  const Term past = term_of(env, issue, settlement, basis);
  const Settlement at = settlement_of(env, settlement, first_coupon, frequency, basis);
  const Settlement issued = settlement_of(env, issue, first_coupon, frequency, basis);
  const Settlement first = settlement_of(env, first_coupon, maturity, frequency, basis);
  const CouponPeriod opening = issued.period;
  const double stub = coupon_span(env, past.start, opening.end, past.basis) / opening.days;

  double accrued = coupon_span(env, past.start, past.end, past.basis) / opening.days;
  if (at.period.index > opening.index) {
    accrued = stub + (past.basis == ACTUAL_360 || past.basis == ACTUAL_365
                          ? (past.end - opening.end) / opening.days
                          : at.period.index - opening.index - 1 + at.days_past / at.period.days);
  }
  const double coupon = 100 * rate / trunc(frequency);
  const Bond bond = {at.days_left / at.period.days - 1 - at.period.index,
                     coupon * (stub - 1 - opening.index),
                     0.0 - first.period.index,
                     coupon,
                     redemption,
                     coupon * accrued,
                     trunc(frequency),
                     past.is_valid && at.is_valid && first.is_valid && rate >= 0 && redemption > 0};
  return bond;
}

FN Result odd_first_price(Env env, double settlement, double maturity, double issue,
                          double first_coupon, double rate, double yield, double redemption,
                          double frequency, double basis) {
  return bond_price(odd_first_bond(env, settlement, maturity, issue, first_coupon, rate, redemption,
                                   frequency, basis),
                    yield);
}

FN Result odd_first_yield(Env env, double settlement, double maturity, double issue,
                          double first_coupon, double rate, double price, double redemption,
                          double frequency, double basis) {
  return bond_yield(odd_first_bond(env, settlement, maturity, issue, first_coupon, rate, redemption,
                                   frequency, basis),
                    price);
}

// The years from the start of a term to a day in it, in quasi-coupon periods of their real length.
LARGE_FN double quasi_coupon_years(Env env, Term term, int serial, double frequency) {
  const Schedule schedule = schedule_of(env, term.start, frequency);
  const CouponPeriod period = period_around(env, schedule, serial, term.basis);
  const double days = has_30_day_months(term.basis) ? period.days : period.end - period.start;
  const double part = coupon_span(env, period.start, serial, term.basis) / days;
  return (period.index + part) / trunc(frequency);
}

// LibreOffice measures by YEARFRAC instead.
LARGE_FN Note odd_last_note(Env env, double settlement, double maturity, double last_coupon,
                            double rate, double redemption, double frequency, double basis) {
  const Term past = term_of(env, last_coupon, settlement, basis);
  const Term left = term_of(env, settlement, maturity, basis);
  const bool open = is_open_formula(env);
  const double life = open ? basis_years(env, past.start, left.end, past.basis)
                           : quasi_coupon_years(env, past, left.end, frequency);
  const double accrued =
      open ? term_years(env, past) : quasi_coupon_years(env, past, past.end, frequency);
  const Note note = {redemption + 100 * rate * life, 100 * rate * accrued,
                     open ? term_years(env, left) : life - accrued,
                     past.is_valid && left.is_valid && is_frequency(frequency) && redemption > 0 &&
                         (open ? rate > 0 : rate >= 0)};
  return note;
}

FN Result odd_last_price(Env env, double settlement, double maturity, double last_coupon,
                         double rate, double yield, double redemption, double frequency,
                         double basis) {
  return note_price(
      odd_last_note(env, settlement, maturity, last_coupon, rate, redemption, frequency, basis),
      yield);
}

FN Result odd_last_yield(Env env, double settlement, double maturity, double last_coupon,
                         double rate, double price, double redemption, double frequency,
                         double basis) {
  return note_yield(
      odd_last_note(env, settlement, maturity, last_coupon, rate, redemption, frequency, basis),
      price);
}
