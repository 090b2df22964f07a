// The days, weeks, months and years between two dates.
#pragma once
#include "core/coercion.cl"
#include "dates/serials.cl"

// OpenFormula keeps the times of day.
FN Result elapsed_days(Env env, double end, double start) {
  const bool open = is_open_formula(env);
  return unless(!open && (!is_date(env, start) | !is_date(env, end)), NUM,
                open ? end - start : floor(end) - floor(start));
}

// Negative if `to` is the earlier.
FN int completed_months(Date from, Date to) {
  const int months = calendar_months(from, to);
  return months - (((months > 0) & (to.day < from.day)) ? 1 : 0) +
         (((months < 0) & (to.day > from.day)) ? 1 : 0);
}

// Type 0 counts whole intervals, and type 1 the boundaries crossed.
FN Result interval_count(Env env, double start, double end, double type, int whole, int crossed) {
  return unless(!is_date(env, start) | !is_date(env, end) | (type < 0) | (type >= 2), NUM,
                type < 1 ? whole : crossed);
}

FN Result elapsed_weeks(Env env, double start, double end, double type) {
  const int from = serial_of(start);
  const int to = serial_of(end);
  const int mondays = (to - weekday_of_serial(env, to)) - (from - weekday_of_serial(env, from));
  return interval_count(env, start, end, type, (to - from) / 7, mondays / 7);
}

FN Result elapsed_months(Env env, double start, double end, double type) {
  const Date from = date_at(env, start);
  const Date to = date_at(env, end);
  return interval_count(env, start, end, type, completed_months(from, to),
                        calendar_months(from, to));
}

FN Result elapsed_years(Env env, double start, double end, double type) {
  const Date from = date_at(env, start);
  const Date to = date_at(env, end);
  return interval_count(env, start, end, type, completed_months(from, to) / 12,
                        to.year - from.year);
}

// Days from the date so many months after `from`. A day that its month lacks carries over.
FN int days_left_over(Env env, Date from, int months, int end) {
  return end - serial_of_date(env, from.year, from.month + months, from.day);
}

FN Result date_difference(Env env, double start, double end, Value unit) {
  const int last = serial_of(end);
  const int days = last - serial_of(start);
  if (!is_date(env, start) || !is_date(env, end) || days < 0 || unit.tag != TEXT) return error(NUM);
  const Date from = date_at(env, start);
  const int months = completed_months(from, date_at(env, end));
  const int years = months / 12;
  const Spelling name = text_spelling(env, unit.number);
  if (spells(name, 'd')) return number(days);
  if (spells(name, 'm')) return number(months);
  if (spells(name, 'y')) return number(years);
  if (spells(name, 'y' << 8 | 'm')) return number(months % 12);
  if (spells(name, 'm' << 8 | 'd')) return number(days_left_over(env, from, months, last));
  return unless(!spells(name, 'y' << 8 | 'd'), NUM, days_left_over(env, from, 12 * years, last));
}
