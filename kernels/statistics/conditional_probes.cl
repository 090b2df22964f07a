// Probes of the indexes that src/index/criteria.hpp describes.
#pragma once
#include "statistics/conditional.cl"

// Groups: the positions whose keys are equal. They count from 1, and group 0 is empty.

// Equal exactly where `same_value` holds. What is no number takes the bits of a NaN.
FN u64 criteria_word(Env env, Value x) {
  if (is_numeric(env, x)) return as_ulong(x.number + 0.0);
  const double payload = x.tag == TEXT ? text_class(env, x.number) : x.tag == BLANK ? 0 : x.number;
  return ((u64)(0x7ff8 + x.tag) << 48) | (u64)(i64)payload;
}

FN u64 hash_of_pair(u64 a, u64 b) {
  const u64 sum = (a ^ (a >> 32)) * 0x9e3779b97f4a7c15 + (b ^ (b >> 32)) * 0xbf58476d1ce4e5b9;
  return ((sum ^ (sum >> 32)) * 0x94d049bb133111eb) >> 32;
}

// Pairs of whole numbers within a grid need no table: their groups come first, row by row. The
// grid's fields stand before the slots.
enum { GRID_TOP, GRID_LEFT, GRID_ROWS, GRID_COLUMNS, GRID_FIELDS };

// 0 outside the grid, where every word of a value that is no number lies.
FN double group_in_grid(Flat slots, u64 a, u64 b) {
  const double x = as_double(a);
  const double y = as_double(b);
  const double row = x - slots[GRID_TOP];
  const double column = y - slots[GRID_LEFT];
  const bool are_whole = (x + 0x1.8p52 - 0x1.8p52 == x) & (y + 0x1.8p52 - 0x1.8p52 == y);
  const bool is_inside =
      (row >= 0) & (row < slots[GRID_ROWS]) & (column >= 0) & (column < slots[GRID_COLUMNS]);
  return are_whole & is_inside ? row * slots[GRID_COLUMNS] + column + 1 : 0;
}

FN double grid_size(Flat slots) { return slots[GRID_ROWS] * slots[GRID_COLUMNS]; }

// Two slots share a word, so that more of them stay in the cache.
FN u64 group_in_slot(Flat slots, u64 slot) {
  return (as_ulong(slots[GRID_FIELDS + (slot >> 1)]) >> (32 * (slot & 1))) & 0xffffffff;
}

// Both arrays hold words, not numbers. `pairs` has two for each group; those of group 0 start with
// the slots' mask. This is the group in the first slot that a search for a pair of words tries.
FN u64 group_at_home(Flat slots, Flat pairs, u64 a, u64 b) {
  return group_in_slot(slots, hash_of_pair(a, b) & as_ulong(pairs[0]));
}

FN bool ends_pair_search(Flat pairs, u64 group, u64 a, u64 b) {
  const u64 difference = (as_ulong(pairs[2 * group]) ^ a) | (as_ulong(pairs[2 * group + 1]) ^ b);
  return (difference == 0) | (group == 0);
}

// The slot that holds the group of a pair of words, or the empty one that would.
FN u64 slot_of_pair(Flat slots, Flat pairs, u64 a, u64 b) {
  const u64 mask = as_ulong(pairs[0]);
  u64 slot = hash_of_pair(a, b) & mask;
  while (!ends_pair_search(pairs, group_in_slot(slots, slot), a, b)) slot = (slot + 1) & mask;
  return slot;
}

// The first two keys make a pair, and each further key makes one with the group so far.
FN double criteria_group(Env env, Flat slots, Flat pairs, Value a, Value b) {
  const u64 x = criteria_word(env, a);
  const u64 y = criteria_word(env, b);
  const double in_grid = group_in_grid(slots, x, y);
  if (in_grid != 0) return in_grid;
  const double hashed = (double)(i64)group_in_slot(slots, slot_of_pair(slots, pairs, x, y));
  return hashed != 0 ? grid_size(slots) + hashed : 0;
}

// `results` has a word for each group: its number, or the bits of infinity plus an error's code.
FN u64 word_of_result(Result result) {
  return result.error != OK ? 0x7ff0000000000000 + (u64)result.error : as_ulong(result.number);
}

FN Result criteria_group_result(Flat results, double group) {
  const u64 word = as_ulong(results[(int)group]);
  return unless(word >> 52 == 0x7ff, (Code)(word & 0xff), as_double(word));
}

// Bands: the members of a group whose numbers lie between two limits, both included.

// The limit that an inequality sets.
FN double band_limit(double relation, Value operand) {
  const double x = operand.tag == BLANK ? 0 : operand.number + 0.0;
  const double away = as_double(as_ulong(x) + 1);
  const double towards = as_double(as_ulong(x) - 1);
  const double next = x < 0 ? towards : away;
  const double previous = x > 0 ? towards : x < 0 ? away : -away;
  return (int)relation == GREATER_THAN ? next : (int)relation == LESS_THAN ? previous : x;
}

typedef struct {
  int begin;
  int end;
} SortedBand;

// Searches and folds are cut into steps, so that the CPU can take many rows through each at once.

// Two bisections, with `count` places left to each.
typedef struct {
  SortedBand band;
  int count;
} BandSearch;

FN BandSearch start_band_search(Flat starts, double group) {
  const int first = (int)starts[(int)group];
  const BandSearch search = {{first, first}, (int)starts[(int)group + 1] - first};
  return search;
}

FN BandSearch halve_band_search(BandSearch search, Flat keys, double low, double high) {
  const int step = search.count > 1 ? search.count >> 1 : 1;
  search.band.begin += step & -(int)(keys[search.band.begin + step - 1] < low);
  search.band.end += step & -(int)(keys[search.band.end + step - 1] <= high);
  search.count -= step;
  return search;
}

FN SortedBand band_found(BandSearch search) {
  SortedBand band = search.band;
  band.end = band.end < band.begin ? band.begin : band.end;
  return band;
}

FN SortedBand find_band(Flat starts, Flat keys, double group, double low, double high) {
  BandSearch search = start_band_search(starts, group);
  while (search.count > 0) search = halve_band_search(search, keys, low, high);
  return band_found(search);
}

// A segment tree: element 0 is the number of leaves n, which start at n; the parent of i is i / 2.
// The nodes from `begin` to `end` are yet to be folded in, between `left` and `right`.
typedef struct {
  int begin;
  int end;
  double left;
  double right;
} BandFold;

FN BandFold start_band_fold(int aggregate, Flat tree, SortedBand band) {
  const double none = no_matches(aggregate).total;
  const BandFold fold = {band.begin + (int)tree[0], band.end + (int)tree[0], none, none};
  return fold;
}

FN BandFold climb_band_fold(BandFold fold, int aggregate, Flat tree) {
  // A mask, because compilers make a branch of a choice here, and it cannot be predicted.
  const u64 none = as_ulong(no_matches(aggregate).total);
  const u64 from_left = (as_ulong(tree[fold.begin]) ^ none) & (0 - (u64)(fold.begin & 1));
  const u64 from_right = (as_ulong(tree[fold.end - 1]) ^ none) & (0 - (u64)(fold.end & 1));
  const BandFold above = {(fold.begin + 1) >> 1, fold.end >> 1,
                          combine_matches(aggregate, fold.left, as_double(from_left ^ none)),
                          combine_matches(aggregate, as_double(from_right ^ none), fold.right)};
  return above;
}

FN double fold_band(int aggregate, Flat tree, SortedBand band) {
  BandFold fold = start_band_fold(aggregate, tree, band);
  while (fold.begin < fold.end) fold = climb_band_fold(fold, aggregate, tree);
  return combine_matches(aggregate, fold.left, fold.right);
}

// A leaf of the tree of errors is its position times this, plus its code: the least is the first.
enum { BAND_ERROR_CODES = 32 };

FN double first_error_in_band(Flat errors, SortedBand band) {
  return errors[0] != 0 ? fold_band(MIN_MATCHES, errors, band) : no_matches(MIN_MATCHES).total;
}

FN Code band_error_code(double leaf) {
  return leaf < 0x1p53 ? (Code)((i64)leaf % BAND_ERROR_CODES) : (Code)OK;
}

FN Result result_of_band(int aggregate, Flat errors, SortedBand band, double total) {
  const Matches matches = {total, (double)(band.end - band.begin),
                           band_error_code(first_error_in_band(errors, band))};
  return result_of_matches(aggregate, matches);
}

FN Result band_result(double aggregate, Flat starts, Flat keys, Flat totals, Flat errors,
                      double group, double low, double high) {
  const SortedBand band = find_band(starts, keys, group, low, high);
  const bool counts = (int)aggregate == COUNT_MATCHES;
  return result_of_band((int)aggregate, errors, band,
                        counts ? 0 : fold_band((int)aggregate, totals, band));
}

// `answer` is blank in the rows that an index covers.
FN Value unless_answered(Value answer, Value probed) {
  const bool is_covered = answer.tag == BLANK;
  return tagged(is_covered ? probed.number : answer.number, is_covered ? probed.tag : answer.tag);
}

FN Result shapes_agree(List ranges) {
  for (int i = 1; i < ranges.count; ++i) {
    if (!same_shape(ranges.items[i], ranges.items[0])) return error(VALUE);
  }
  return number(1);
}
