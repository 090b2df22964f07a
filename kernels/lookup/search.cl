// Finding a key in a row or a column. Positions count from 1, and 0 means that there is none.
// Numbers are compared exactly, and case never counts.
#pragma once
#include "core/criteria.cl"

// Which cells of a table hold its keys. Only a single row or column has any under KEYS_IN_VECTOR.
enum { KEYS_IN_COLUMN, KEYS_IN_ROW, KEYS_IN_VECTOR, KEYS_ON_LONGER_SIDE };

// How a text key is read.
enum { KEY_AS_WRITTEN, KEY_BY_DIALECT, KEY_WITH_WILDCARDS };

// The first column or row of a range. Cells from `used` on are blank.
typedef struct {
  Range range;
  bool across;
  int length;
  int used;
} KeyLine;

FN KeyLine key_line(Range table, int axis) {
  const bool across = axis == KEYS_IN_ROW || (axis != KEYS_IN_COLUMN && table.columns > table.rows);
  const bool none = axis == KEYS_IN_VECTOR && table.rows > 1 && table.columns > 1;
  const int length = across ? table.columns : table.rows;
  const int used = across ? table.used_columns : table.used_rows;
  const KeyLine line = {table, across, none ? 0 : length, none ? 0 : used};
  return line;
}

// Counts from 0.
FN Value key_at(KeyLine line, int i) {
  return cell(line.range, line.across ? 0 : i, line.across ? i : 0);
}

// VLOOKUP, HLOOKUP, LOOKUP and MATCH take a blank key for zero.
FN Value classic_key(Value key) { return key.tag == BLANK ? tagged(0, NUMBER) : key; }

FN Env reading_keys(Env env, int reading) {
  if (reading != KEY_BY_DIALECT) env.dialect &= ~(MATCH_PART | WILDCARDS | REGULAR_EXPRESSIONS);
  if (reading == KEY_WITH_WILDCARDS) env.dialect |= WILDCARDS;
  return env;
}

// Numbers sort first, then texts, then booleans. Blanks and errors have no place.
enum { NUMBER_KEYS, TEXT_KEYS, BOOLEAN_KEYS, UNORDERED_KEYS };

FN int key_kind(Env env, Value x) {
  if (is_numeric(env, x)) return NUMBER_KEYS;
  return x.tag == TEXT ? TEXT_KEYS : x.tag == BOOLEAN ? BOOLEAN_KEYS : UNORDERED_KEYS;
}

// -1, 0 or 1, for two keys of one kind.
FN int order_in_kind(Env env, int kind, double a, double b) {
  env.dialect &= ~CASE_SENSITIVE;
  return kind == TEXT_KEYS ? text_order(env, a, b) : (int)(a > b) - (int)(a < b);
}

// -1, 0 or 1, for two keys that have a place.
FN int key_order(Env env, Value a, Value b) {
  const int kind = key_kind(env, a);
  const int other = key_kind(env, b);
  if (kind != other) return kind < other ? -1 : 1;
  return order_in_kind(env, kind, a.number, b.number);
}

// The first or the last cell that equals the key, or matches it if it is a pattern.
LARGE_FN double find_equal(Env env, Value key, Range table, double axis, double reading,
                           double backward) {
  const KeyLine line = key_line(table, (int)axis);
  const bool ends_blank = key.tag == BLANK && line.used < line.length;
  if (ends_blank && backward != 0) return line.length;
  env = reading_keys(env, (int)reading);
  const bool pattern =
      key.tag == TEXT && (int)reading != KEY_AS_WRITTEN && is_pattern(env, key.number);
  for (int step = 0; step < line.used; ++step) {
    const int i = backward != 0 ? line.used - 1 - step : step;
    const Value x = key_at(line, i);
    if (pattern ? x.tag == TEXT && text_matches(env, key.number, x.number)
                : same_value(env, x, key)) {
      return i + 1;
    }
  }
  return ends_blank ? line.used + 1 : 0;
}

// The first or the last cell of a vector that equals the key or else is closest to it: below it if
// `side` is -1, and above it if `side` is 1.
LARGE_FN double find_nearest(Env env, Value key, Range keys, double side, double backward) {
  if (key.tag == BLANK) return find_equal(env, key, keys, KEYS_IN_VECTOR, KEY_AS_WRITTEN, backward);
  const KeyLine line = key_line(keys, KEYS_IN_VECTOR);
  int position = 0;
  Value best = key;
  for (int step = 0; step < line.used; ++step) {
    const int i = backward != 0 ? line.used - 1 - step : step;
    const Value x = key_at(line, i);
    if (key_kind(env, x) == UNORDERED_KEYS) continue;
    const int order = key_order(env, x, key);
    if (order == 0) return i + 1;
    if (order == side && (position == 0 || key_order(env, best, x) == side)) {
      position = i + 1;
      best = x;
    }
  }
  return position;
}

// The binary search of XMATCH. `direction` is 1 for ascending keys and -1 for descending ones;
// `side` is as above, or 0 for equal keys only. Blanks and errors are taken to come last.
LARGE_FN double find_by_halves(Env env, Value key, Range keys, double side, double direction) {
  const KeyLine line = key_line(keys, KEYS_IN_VECTOR);
  if (key_kind(env, key) == UNORDERED_KEYS) return 0;
  // Finds the border between the cells below the key and the others.
  int low = 0;
  for (int high = line.length; low < high;) {
    const int middle = (low + high - 1) / 2;
    const Value x = key_at(line, middle);
    if (key_kind(env, x) != UNORDERED_KEYS && (key_order(env, x, key) < 0) == (direction > 0)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const int upper = direction > 0 ? low : low - 1;
  const int lower = direction > 0 ? low - 1 : low;
  const Value x = upper >= 0 ? key_at(line, upper) : tagged(0, BLANK);
  if (key_kind(env, x) != UNORDERED_KEYS && (side > 0 || key_order(env, x, key) == 0)) {
    return upper + 1;
  }
  const bool has_lower = lower >= 0 && key_kind(env, key_at(line, lower)) != UNORDERED_KEYS;
  return side < 0 && has_lower ? lower + 1 : 0;
}

// Shortcuts for `bisect_keys`, if `known`. From a cell of the key's kind, `steps[i]` leads to the
// last of the equal cells that follow it; from any other cell, to the next of that kind.
typedef struct {
  bool known;
  Flat steps;
} KeySkips;

// Excel's search of sorted keys, which thereby defines the result on unsorted ones. A probe that
// meets another kind of cell moves on to the next of the key's kind. One that meets the key ends
// the search, at the last of the equal cells there.
FN double bisect_keys(Env env, Value key, KeyLine line, int direction, KeySkips skips) {
  const int kind = key_kind(env, key);
  int position = 0;
  int low = 0;
  for (int high = line.length; low < high;) {
    const int middle = (low + high - 1) / 2;
    const int end = high < line.used ? high : line.used;
    int i = middle;
    while (i < end && key_kind(env, key_at(line, i)) != kind) {
      i += skips.known ? (int)skips.steps[i] : 1;
    }
    const int order =
        i < end ? direction * order_in_kind(env, kind, key_at(line, i).number, key.number) : 1;
    if (order == 0) {
      if (skips.known) return clamped(i + (int)skips.steps[i] + 1, 0, end);
      while (i + 1 < end && same_value(env, key_at(line, i + 1), key)) ++i;
      return i + 1;
    }
    if (order > 0) {
      high = middle;
    } else {
      position = low = i + 1;
    }
  }
  return position;
}

LARGE_FN double find_sorted(Env env, Value key, Range table, double axis, double direction) {
  const KeySkips none = {false, (Flat)0};
  return bisect_keys(env, key, key_line(table, (int)axis), (int)direction, none);
}
