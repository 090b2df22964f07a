// Working days. The days outside the weekend are numbered in order, so that counting them is a
// subtraction and stepping over them an addition. Only holidays take a loop.
#pragma once
#include "core/coercion.cl"
#include "dates/serials.cl"

// A working week is a set of weekdays, with Monday as the lowest bit.
enum { MONDAY_TO_FRIDAY = 31, WHOLE_WEEK = 127 };

FN int days_in_set(int week) {
  const int pairs = week - ((week >> 1) & 0x55);
  const int fours = (pairs & 0x33) + ((pairs >> 2) & 0x33);
  return (fours + (fours >> 4)) & 15;
}

// Days from a Monday before all dates to serial 0.
FN int monday_offset(Env env) { return epoch_offset(env) + DAY_SHIFT + 2; }

// The number of the first working day from `serial` on.
FN int workday_number(Env env, int week, int serial) {
  const int days = serial + monday_offset(env);
  return days / 7 * days_in_set(week) + days_in_set(week & ((1 << (days % 7)) - 1));
}

// For a week with a working day.
FN int numbered_workday(Env env, int week, int index) {
  const int per_week = days_in_set(week);
  int rest = week;
  for (int i = index % per_week; i > 0; --i) rest &= rest - 1;
  return index / per_week * 7 + days_in_set((rest & -rest) - 1) - monday_offset(env);
}

FN Code holidays_error(Env env, Range holidays) {
  for (Cursor at = before_first(); advance(list_of(&holidays), &at);) {
    if (at.value.tag == ERROR) return error_in(at.value);
    const Result day = to_strict_number(env, at.value);
    if (day.error) return day.error;
    if (!is_date(env, day.number)) return NUM;
  }
  return OK;
}

// The working days numbered first, first + direction, and so on.
typedef struct {
  int week;
  int first;
  int direction;
  int days;
} WorkdayRun;

enum { HOLIDAY_WORDS = 16, HOLIDAY_WINDOW = 64 * HOLIDAY_WORDS, NO_HOLIDAY = 1 << 30 };

// Sets a bit for each holiday in the window that starts `from` days into the run. Returns how far
// into the run the next holiday after the window is.
FN int mark_holidays(Env env, Range holidays, WorkdayRun run, int from, u64* marks) {
  for (int i = 0; i < HOLIDAY_WORDS; ++i) marks[i] = 0;
  int next = NO_HOLIDAY;
  for (Cursor at = before_first(); advance(list_of(&holidays), &at);) {
    const int serial = serial_of(to_number(env, at.value).number);
    if (at.value.tag == BLANK || !((run.week >> weekday_of_serial(env, serial)) & 1)) continue;
    const int place = (workday_number(env, run.week, serial) - run.first) * run.direction - from;
    if (place >= HOLIDAY_WINDOW) {
      next = from + place < next ? from + place : next;
    } else if (place >= 0) {
      marks[place / 64] |= (u64)1 << (place % 64);
    }
  }
  return next;
}

// The distinct holidays in a run, which each make it `extension` days longer. The list may be in
// any order, and a kernel cannot sort it, so it is read once for each window that has a holiday.
LARGE_FN int holidays_in_run(Env env, Range holidays, WorkdayRun run, int extension) {
  int found = 0;
  for (int from = 0; from < run.days + extension * found;) {
    u64 marks[HOLIDAY_WORDS];
    const int next = mark_holidays(env, holidays, run, from, marks);
    for (int i = 0; i < HOLIDAY_WORDS; ++i) {
      int place = from + 64 * i;
      for (u64 word = marks[i]; word != 0 && place < run.days + extension * found; word >>= 1) {
        found += (int)(word & 1);
        place += 1;
      }
    }
    from = next;
  }
  return found;
}

FN Result count_workdays(Env env, double start, double end, Result week, Range holidays) {
  if (week.error) return week;
  if (!is_date(env, start) || !is_date(env, end)) return error(NUM);
  const Code failure = holidays_error(env, holidays);
  if (failure) return error(failure);
  const int days = (int)week.number;
  const int first = workday_number(env, days, serial_of(lesser(start, end)));
  const int after = workday_number(env, days, serial_of(greater(start, end)) + 1);
  const WorkdayRun run = {days, first, 1, after - first};
  const int count = run.days - holidays_in_run(env, holidays, run, 0);
  return number(serial_of(start) <= serial_of(end) ? count : -count);
}

FN Result skip_workdays(Env env, double start, double count, Result week, Range holidays) {
  if (week.error) return week;
  if (week.number == 0) return error(VALUE);
  if (!is_date(env, start) || fabs(count) > 4e6) return error(NUM);
  const Code failure = holidays_error(env, holidays);
  if (failure) return error(failure);
  const int steps = (int)count;
  if (steps == 0) return number(floor(start));
  const int days = (int)week.number;
  const int direction = steps > 0 ? 1 : -1;
  const int first = steps > 0 ? workday_number(env, days, serial_of(start) + 1)
                              : workday_number(env, days, serial_of(start)) - 1;
  const WorkdayRun run = {days, first, direction, steps * direction};
  const int last = first + direction * (run.days + holidays_in_run(env, holidays, run, 1) - 1);
  return last < 0 ? error(NUM) : date_result(env, false, numbered_workday(env, days, last));
}

// A weekend is a code, or seven digits from Monday on, with 1 for a day off.
FN Result week_without(Env env, Value weekend) {
  if (weekend.tag == TEXT) {
    const Spelling digits = text_spelling(env, weekend.number);
    if (digits.length != 7) return error(VALUE);
    int week = 0;
    for (int i = 0; i < 7; ++i) {
      if (digits.letters[i] != '0' && digits.letters[i] != '1') return error(VALUE);
      if (digits.letters[i] == '0') week |= 1 << i;
    }
    return number(week);
  }
  // 1 to 7 are two days, from Saturday and Sunday on. 11 to 17 are one day, from Sunday on.
  const int code = calendar_count(plain_number(weekend), 100);
  if (code < 1 || code > 17 || (code > 7 && code < 11)) {
    return error(is_open_formula(env) ? VALUE : NUM);
  }
  const int off = code <= 7 ? 3 << ((code + 4) % 7) : 1 << ((code + 2) % 7);
  return number(~(off | off >> 7) & WHOLE_WEEK);
}

// OpenFormula's NETWORKDAYS may list seven flags from Sunday on, with zero for a working day.
FN Result week_of_flags(Env env, Range flags) {
  if (flags.rows == 1 && flags.columns == 1 && cell(flags, 0, 0).tag == BLANK) {
    return number(MONDAY_TO_FRIDAY);
  }
  if (!is_open_formula(env) || (i64)flags.rows * flags.columns != 7) return error(VALUE);
  int week = 0;
  for (int i = 0; i < 7; ++i) {
    const Value flag = cell(flags, i / flags.columns, i % flags.columns);
    if (flag.tag == ERROR) return error(error_in(flag));
    if (flag.tag == TEXT) return error(VALUE);
    if (!plain_logical(flag)) week |= 1 << ((i + 6) % 7);
  }
  return number(week);
}

FN Result net_workdays(Env env, double start, double end, Range holidays, Range weekend) {
  return count_workdays(env, start, end, week_of_flags(env, weekend), holidays);
}

FN Result net_workdays_intl(Env env, double start, double end, Value weekend, Range holidays) {
  return count_workdays(env, start, end, week_without(env, weekend), holidays);
}

FN Result workday_after(Env env, double start, double days, Range holidays) {
  return skip_workdays(env, start, days, number(MONDAY_TO_FRIDAY), holidays);
}

FN Result workday_after_intl(Env env, double start, double days, Value weekend, Range holidays) {
  return skip_workdays(env, start, days, week_without(env, weekend), holidays);
}
