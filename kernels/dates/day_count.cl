// The day count conventions of finance. A basis is one of these, in Excel's numbering.
#pragma once
#include "dates/serials.cl"

enum { US_30_360, ACTUAL_ACTUAL, ACTUAL_360, ACTUAL_365, EUROPEAN_30_360 };

FN bool is_basis(double basis) { return (basis >= 0) & (basis < 5); }

FN int basis_of(double basis) { return calendar_count(basis, 5); }

FN bool has_30_day_months(int basis) { return (basis == US_30_360) | (basis == EUROPEAN_30_360); }

FN bool ends_february(Env env, Date date) {
  return (date.month == 2) & (date.day == month_length(env, date.year, 2));
}

// The day of the month, where the last day of any month is the 30th.
FN int us_day(Env env, Date date) {
  return (ends_february(env, date) | (date.day > 30)) ? 30 : date.day;
}

FN int european_days(Date from, Date to) {
  return 30 * calendar_months(from, to) + clamped(to.day, 0, 30) - clamped(from.day, 0, 30);
}

FN int us_days(Env env, Date from, Date to) {
  const bool both_end =
      ((to.day == 31) & (from.day >= 30)) | (ends_february(env, from) & ends_february(env, to));
  return 30 * calendar_months(from, to) + (both_end ? 30 : to.day) - us_day(env, from);
}

// DAYS360 has a US rule of its own, which never lengthens the February that it ends in.
FN Result days_360(Env env, double start, double end, double european) {
  const Date from = shown_date(env, start);
  const Date to = shown_date(env, end);
  const int first = us_day(env, from);
  const int last = ((to.day == 31) & (first == 30)) ? 30 : to.day;
  const int days = 30 * calendar_months(from, to) + last - first;
  return unless(!is_date(env, start) | !is_date(env, end), NUM,
                european != 0 ? european_days(from, to) : days);
}

FN int basis_days(Env env, int start, int end, int basis) {
  const Date from = date_of_serial(env, start);
  const Date to = date_of_serial(env, end);
  const int us = us_days(env, from, to);
  return basis == US_30_360 ? us : basis == EUROPEAN_30_360 ? european_days(from, to) : end - start;
}

FN bool spans_leap_day(Env env, int start, int end, int year) {
  const int leap_day = serial_of_date(env, year, 2, 29);
  return (month_length(env, year, 2) == 29) & (start <= leap_day) & (leap_day <= end);
}

// The length of a year, for a span that runs forwards. Under actual/actual, it is the mean of the
// years touched, unless the span crosses New Year and is no longer than a year (after D. Wheeler).
FN double basis_year(Env env, int start, int end, int basis) {
  const Date from = date_of_serial(env, start);
  const Date to = date_of_serial(env, end);
  const double days = serial_of_date(env, to.year + 1, 1, 1) - serial_of_date(env, from.year, 1, 1);
  const double mean = days / (to.year - from.year + 1);
  const bool is_short =
      (to.year == from.year + 1) & (32 * to.month + to.day <= 32 * from.month + from.day);
  const bool leaps =
      spans_leap_day(env, start, end, from.year) | spans_leap_day(env, start, end, to.year);
  const double actual = is_short ? (leaps ? 366.0 : 365.0) : mean;
  return basis == ACTUAL_ACTUAL ? actual : basis == ACTUAL_365 ? 365.0 : 360.0;
}

FN double basis_years(Env env, int start, int end, int basis) {
  return basis_days(env, start, end, basis) / basis_year(env, start, end, basis);
}

FN Result year_fraction(Env env, double start, double end, double basis) {
  const int from = serial_of(lesser(start, end));
  const int to = serial_of(greater(start, end));
  return unless(!is_date(env, start) | !is_date(env, end) | !is_basis(basis), NUM,
                basis_years(env, from, to, basis_of(basis)));
}
