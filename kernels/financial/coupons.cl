// Coupon dates, the days around a settlement, and the interest accrued over them.
#pragma once
#include "financial/money_market.cl"

// Dates a whole number of periods from an anchor, which is date 0.
typedef struct {
  Date anchor;  // With day 31, if all dates end their months.
  int months;
} Schedule;

FN bool is_frequency(double frequency) {
  const double whole = trunc(frequency);
  return (whole == 1) | (whole == 2) | (whole == 4);
}

FN Schedule schedule_of(Env env, int anchor, double frequency) {
  Schedule schedule = {date_of_serial(env, anchor), frequency < 2 ? 12 : frequency < 4 ? 6 : 3};
  const Date date = schedule.anchor;
  schedule.anchor.day = date.day == month_length(env, date.year, date.month) ? 31 : date.day;
  return schedule;
}

FN int scheduled_date(Env env, Schedule schedule, int index) {
  return serial_within_month(env, schedule.anchor.year,
                             schedule.anchor.month + index * schedule.months, schedule.anchor.day);
}

// The period that a day is in. It includes its start, which is the date numbered `index`.
typedef struct {
  int index;
  int start;
  int end;
  double days;  // As COUPDAYS counts them.
} CouponPeriod;

LARGE_FN CouponPeriod period_around(Env env, Schedule schedule, int serial, int basis) {
  const double months = calendar_months(schedule.anchor, date_of_serial(env, serial));
  const int nearest = (int)floor(months / schedule.months);
  const int index = nearest - (scheduled_date(env, schedule, nearest) > serial ? 1 : 0);
  const int start = scheduled_date(env, schedule, index);
  const int end = scheduled_date(env, schedule, index + 1);
  const double nominal = (basis == ACTUAL_365 ? 365.0 : 360.0) * schedule.months / 12;
  const CouponPeriod period = {index, start, end, basis == ACTUAL_ACTUAL ? end - start : nominal};
  return period;
}

LARGE_FN double coupon_span(Env env, int start, int end, int basis) {
  return basis_days(env, start, end, basis);
}

// Where a settlement falls among the coupons that are counted back from maturity.
typedef struct {
  CouponPeriod period;
  double days_past;
  double days_left;
  bool is_valid;
} Settlement;

LARGE_FN Settlement settlement_of(Env env, double settlement, double maturity, double frequency,
                                  double basis) {
  const Term term = term_of(env, settlement, maturity, basis);
  const Schedule schedule = schedule_of(env, term.end, frequency);
  const CouponPeriod period = period_around(env, schedule, term.start, term.basis);
  const double past = coupon_span(env, period.start, term.start, term.basis);
  const bool by_difference =
      is_open_formula(env) ? has_30_day_months(term.basis) : term.basis == US_30_360;
  const double left =
      by_difference ? period.days - past : coupon_span(env, term.start, period.end, term.basis);
  const Settlement result = {period, past, left, term.is_valid && is_frequency(frequency)};
  return result;
}

FN Result previous_coupon(Env env, double settlement, double maturity, double frequency,
                          double basis) {
  const Settlement at = settlement_of(env, settlement, maturity, frequency, basis);
  return date_result(env, !at.is_valid, at.period.start);
}

FN Result next_coupon(Env env, double settlement, double maturity, double frequency, double basis) {
  const Settlement at = settlement_of(env, settlement, maturity, frequency, basis);
  return unless(!at.is_valid, NUM, at.period.end);
}

FN Result coupons_left(Env env, double settlement, double maturity, double frequency,
                       double basis) {
  const Settlement at = settlement_of(env, settlement, maturity, frequency, basis);
  return unless(!at.is_valid, NUM, -at.period.index);
}

FN Result coupon_days(Env env, double settlement, double maturity, double frequency, double basis) {
  const Settlement at = settlement_of(env, settlement, maturity, frequency, basis);
  return unless(!at.is_valid, NUM, at.period.days);
}

FN Result coupon_days_past(Env env, double settlement, double maturity, double frequency,
                           double basis) {
  const Settlement at = settlement_of(env, settlement, maturity, frequency, basis);
  return unless(!at.is_valid, NUM, at.days_past);
}

FN Result coupon_days_left(Env env, double settlement, double maturity, double frequency,
                           double basis) {
  const Settlement at = settlement_of(env, settlement, maturity, frequency, basis);
  return unless(!at.is_valid, NUM, at.days_left);
}

// Excel counts days from the start of one period: the last before the first coupon or, counting
// from the issue, that of a later settlement. Earlier periods count whole, or not at all if
// `from_issue` is 0, and the period of the issue counts in part.
FN Result accrued_interest(Env env, double issue, double first_coupon, double settlement,
                           double rate, double par, double frequency, double basis,
                           double from_issue) {
  const Term term = term_of(env, issue, settlement, basis);
  if (!is_frequency(frequency) || !is_date(env, first_coupon)) return error(NUM);
  if (is_open_formula(env)) return interest_at_maturity(env, issue, settlement, rate, par, basis);

  const int first = serial_of(first_coupon);
  const Schedule schedule = schedule_of(env, first, frequency);
  const int counted = term.end > first && from_issue != 0 ? term.end : first - 1;
  const CouponPeriod last = period_around(env, schedule, counted, term.basis);
  const int start = term.start > last.start ? term.start : last.start;
  double periods = coupon_span(env, start, term.end, term.basis) / last.days;
  if (term.start < last.start) {
    const CouponPeriod opening = period_around(env, schedule, term.start - 1, term.basis);
    periods += coupon_span(env, term.start, opening.end, term.basis) / opening.days;
    if (from_issue != 0) periods += last.index - opening.index - 1;
  }
  return over_term(term, rate, par, par * rate / trunc(frequency) * periods);
}
