// Lookups of sorted and of nearest keys through an index.
#pragma once
#include "lookup/search.cl"

// A guide to ascending numbers cuts their span into equal buckets, and holds the place at which
// each bucket starts and the last ends. Evenly spread numbers are then found in a step or two.
enum { KEY_GUIDE_BUCKETS, KEY_GUIDE_LOW, KEY_GUIDE_SCALE, KEY_GUIDE_STARTS };

// Never decreases as x grows. The halves keep the difference finite.
FN int key_guide_bucket(Flat guide, double x) {
  const double place = (0.5 * x - 0.5 * guide[KEY_GUIDE_LOW]) * guide[KEY_GUIDE_SCALE];
  return (int)lesser(guide[KEY_GUIDE_BUCKETS] - 1, greater(0, place));
}

// The skips of a line begin with the sheet row of its first cell, if its top moves, and with the
// place of the steps for each kind of key: 0 if it has no such cells.
enum { SKIPS_TOP, SKIPS_OF_KIND, SKIPS_HEADER = SKIPS_OF_KIND + (int)UNORDERED_KEYS };

LARGE_FN double bisect_with_skips(Env env, Value key, Range table, int axis, int direction,
                                  double top, Flat skips) {
  const int kind = key_kind(env, key);
  const int steps = kind != UNORDERED_KEYS ? (int)skips[SKIPS_OF_KIND + kind] : 0;
  if (steps == 0) return 0;
  const KeySkips known = {true, skips + steps + (int)(top - skips[SKIPS_TOP])};
  return bisect_keys(env, key, key_line(table, axis), direction, known);
}

// As `find_sorted`. The guide has buckets only if the line's numbers are adjacent and ascending,
// where any search ends at the same cell.
FN double probe_sorted(Env env, Value key, Range table, double axis, double direction, double top,
                       Flat skips, Flat guide) {
  if (!is_numeric(env, key) || guide[KEY_GUIDE_BUCKETS] == 0) {
    return bisect_with_skips(env, key, table, (int)axis, (int)direction, top, skips);
  }
  if (key.number < guide[KEY_GUIDE_LOW]) return 0;
  const KeyLine line = key_line(table, (int)axis);
  const int bucket = KEY_GUIDE_STARTS + key_guide_bucket(guide, key.number);
  int low = (int)guide[bucket];
  for (int count = (int)guide[bucket + 1] - low; count > 0; count /= 2) {
    low += key_at(line, low + count / 2).number <= key.number ? count - count / 2 : 0;
  }
  return low;
}

// A sorted index lists the distinct keys of a line in order, each followed by its position. Before
// them come the number of entries ahead of each kind and in all, and the position of a blank.
enum {
  SORTED_STARTS,
  SORTED_COUNT = SORTED_STARTS + (int)UNORDERED_KEYS,
  SORTED_BLANK,
  SORTED_HEADER
};

// As `find_nearest`. The guide is to the numbers among the entries.
FN double probe_nearest(Env env, Value key, double side, Flat sorted, Flat guide) {
  const int kind = key_kind(env, key);
  if (kind == UNORDERED_KEYS) return sorted[SORTED_BLANK];
  Flat entries = sorted + SORTED_HEADER;
  Flat bounds = sorted + SORTED_STARTS + kind;
  if (kind == NUMBER_KEYS && guide[KEY_GUIDE_BUCKETS] != 0) {
    bounds = guide + KEY_GUIDE_STARTS + key_guide_bucket(guide, key.number);
  }
  // Counts the entries below the key and, if a smaller one is wanted, any that equals it.
  const int passed = side < 0 ? 1 : 0;
  int low = (int)bounds[0];
  for (int count = (int)bounds[1] - low; count > 0; count /= 2) {
    const int order = order_in_kind(env, kind, entries[2 * (i64)(low + count / 2)], key.number);
    low += order < passed ? count - count / 2 : 0;
  }
  const i64 entry = low - passed;
  return entry >= 0 && entry < (i64)sorted[SORTED_COUNT] ? entries[2 * entry + 1] : 0;
}
