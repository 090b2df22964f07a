// Times of day, which are fractions of a day, and the clock.
#pragma once
#include "core/calendar.cl"

FN Result time_from_parts(Env env, double hour, double minute, double second) {
  const bool open = is_open_formula(env);
  const double seconds = open ? 3600 * hour + 60 * minute + second
                              : 3600 * trunc(hour) + 60 * trunc(minute) + trunc(second);
  const bool too_large = greater(hour, greater(minute, second)) >= (open ? 1e12 : 32768);
  return unless((seconds < 0) | too_large, NUM, (seconds - 86400 * floor(seconds / 86400)) / 86400);
}

// The hour, minute or second: how many units of so many seconds have passed, modulo `cycle`.
// Excel rounds to a second first. OpenFormula does so only for the second itself.
FN Result clock_part(Env env, double x, double unit, double cycle) {
  const bool open = is_open_formula(env);
  const double slack = (open & (unit > 1)) ? 5e-5 : 0.5;
  const double units = floor(floor(fma(x - floor(x), 86400.0, slack)) / unit);
  const bool outside = !open && ((x < 0) | (x >= last_serial(env) + 1));
  return unless(outside, NUM, units - cycle * floor(units / cycle));
}

FN Result hour_part(Env env, double x) { return clock_part(env, x, 3600, 24); }

FN Result minute_part(Env env, double x) { return clock_part(env, x, 60, 60); }

FN Result second_part(Env env, double x) { return clock_part(env, x, 1, 60); }

// The clock counts days from 1970.
FN double current_moment(Env env, double clock) { return clock + serial_of_date(env, 1970, 1, 1); }

FN double current_day(Env env, double clock) { return current_moment(env, floor(clock)); }
