// Order statistics ask one of two questions of the numbers in a list: which stands at a place, and
// where one stands. This file turns the answers into results, and finds them without an index.
#pragma once
#include "core/order_key.cl"
#include "math/rounding.cl"
#include "statistics/totals.cl"

// Which number stands at a place.

enum {
  PICK_MEDIAN,
  PICK_SMALL,
  PICK_LARGE,
  PICK_PERCENTILE,
  PICK_PERCENTILE_EXC,
  PICK_QUARTILE,
  PICK_QUARTILE_EXC
};

// So that 1/49 of 49 places is a whole one.
FN double snapped_place(double place) {
  return fabs(place - rint(place)) <= place * 0x1p-50 ? rint(place) : place;
}

// From 0, ascending, and with a fraction if it lies between two numbers.
FN Result place_to_pick(int pick, double k, double count) {
  const double share = pick >= PICK_QUARTILE ? trunc(k) / 4 : k;
  double place = (count - 1) / 2;
  bool is_valid = k >= 0;
  if (pick == PICK_SMALL) {
    place = floor(snapped_place(k)) - 1;
  } else if (pick == PICK_LARGE) {
    place = count - ceil(snapped_place(k));
    is_valid = snapped_place(k) >= 1;
  } else if (pick == PICK_PERCENTILE || pick == PICK_QUARTILE) {
    place = snapped_place(share * (count - 1));
    is_valid = is_valid && share <= 1;
  } else if (pick != PICK_MEDIAN) {
    place = snapped_place(share * (count + 1)) - 1;
  }
  return unless(!(is_valid && place >= 0 && place <= count - 1), NUM, place);
}

// `low` and `high` stand either side of the place.
FN Result between_places(double low, double high, double place) {
  const double fraction = place - floor(place);
  if (fraction == 0 || low == high) return number(low);
  return number(fraction == 0.5 ? low / 2 + high / 2 : low + fraction * (high - low));
}

enum { BAND_ROOM = 32, BAND_DIGIT_BITS = 7 };

// The numbers of a list whose keys lie from `low` to `high`.
typedef struct {
  u64 low;
  u64 high;
  int count;
  // How many are smaller.
  int below;
  // The least that is larger, if there is one.
  double next;
} Band;

// Takes in a number that lies within the band.
FN void admit_to_band(Band* band, double* held, double x) {
  const u64 key = order_key(x);
  band->low = key < band->low ? key : band->low;
  band->high = key > band->high ? key : band->high;
  if (band->count < BAND_ROOM) {
    int place = band->count;
    for (; place > 0 && x < held[place - 1]; --place) held[place] = held[place - 1];
    held[place] = x + 0.0;
  }
  band->count += 1;
}

// Measures a band, and puts up to BAND_ROOM of its numbers in `held`, in order. Returns false if
// the list holds an error. Going down the columns is quicker than a cursor is.
LARGE_FN bool survey_band(Env env, List list, Band* band, double* held) {
  const u64 low = band->low;
  const u64 high = band->high;
  Band seen = {high, low, 0, band->below, 0};
  // Keys up to `high` wrap round to the largest gaps.
  u64 gap = ~(u64)0;
  for (int item = 0; item < list.count; ++item) {
    const Range range = list.items[item];
    for (int column = 0; column < range.used_columns; ++column) {
      for (int row = 0; row < range.used_rows; ++row) {
        const Value x = cell(range, row, column);
        if (x.tag == ERROR) return false;
        if (!is_numeric(env, x)) continue;
        const u64 key = order_key(x.number);
        gap = key - high - 1 < gap ? key - high - 1 : gap;
        if (key - low <= high - low) admit_to_band(&seen, held, x.number);
      }
    }
  }
  seen.next = number_of_order_key(high + 1 + gap);
  *band = seen;
  return true;
}

// The part of a band that holds a place: one step of a radix selection. It has BAND_DIGIT_BITS
// fewer bits between its ends.
LARGE_FN Band narrowed_band(Env env, List list, Band band, int place) {
  const u64 span = band.high - band.low;
  int shift = 0;
  while ((span >> shift) >> BAND_DIGIT_BITS != 0) shift += 1;
  int tally[1 << BAND_DIGIT_BITS] = {0};
  u64 least = span;
  u64 most = 0;
  for (int item = 0; item < list.count; ++item) {
    const Range range = list.items[item];
    for (int column = 0; column < range.used_columns; ++column) {
      for (int row = 0; row < range.used_rows; ++row) {
        const Value x = cell(range, row, column);
        const u64 offset = order_key(x.number) - band.low;
        if (offset > span || !is_numeric(env, x)) continue;
        tally[offset >> shift] += 1;
        least = offset < least ? offset : least;
        most = offset > most ? offset : most;
      }
    }
  }
  u64 digit = 0;
  for (; band.below + tally[digit] <= place; ++digit) band.below += tally[digit];
  const u64 first = digit << shift;
  const u64 last = first + (((u64)1 << shift) - 1);
  band.count = tally[digit];
  band.high = band.low + (last < most ? last : most);
  band.low += first > least ? first : least;
  return band;
}

// One pass for a few cells; about five for a million, and never more than twelve.
LARGE_FN Result pick_from_list(Env env, int pick, List list, double k) {
  double held[BAND_ROOM];
  Band band = {0, ~(u64)0, 0, 0, 0};
  // Any total fails with the list's first error.
  if (!survey_band(env, list, &band, held)) return min_of(env, list);
  const Result place = place_to_pick(pick, k, band.count);
  if (place.error != OK) return place;
  if (band.count > BAND_ROOM) {
    while (band.count > BAND_ROOM && band.low != band.high) {
      band = narrowed_band(env, list, band, (int)place.number);
    }
    survey_band(env, list, &band, held);
  }
  // The numbers of a band that is too large to hold are all the same.
  const int at = (int)place.number - band.below;
  const double high = at + 1 < band.count ? held[clamped(at + 1, 0, BAND_ROOM - 1)] : band.next;
  return between_places(held[clamped(at, 0, BAND_ROOM - 1)], high, place.number);
}

FN Result median_of(Env env, List list) { return pick_from_list(env, PICK_MEDIAN, list, 0); }

FN Result kth_smallest(Env env, Range range, double k) {
  return pick_from_list(env, PICK_SMALL, list_of(&range), k);
}

FN Result kth_largest(Env env, Range range, double k) {
  return pick_from_list(env, PICK_LARGE, list_of(&range), k);
}

FN Result percentile_inc(Env env, Range range, double k) {
  return pick_from_list(env, PICK_PERCENTILE, list_of(&range), k);
}

FN Result percentile_exc(Env env, Range range, double k) {
  return pick_from_list(env, PICK_PERCENTILE_EXC, list_of(&range), k);
}

FN Result quartile_inc(Env env, Range range, double k) {
  return pick_from_list(env, PICK_QUARTILE, list_of(&range), k);
}

FN Result quartile_exc(Env env, Range range, double k) {
  return pick_from_list(env, PICK_QUARTILE_EXC, list_of(&range), k);
}

// Where a number stands.

enum { RANKING_EQUAL, RANKING_AVERAGE, RANKING_PERCENT, RANKING_PERCENT_EXC };

typedef struct {
  int count;
  int below;
  int at_most;
  // The nearest numbers either side. They matter only if there are both, and none is equal.
  double before;
  double after;
} Standing;

// Excel cuts a share off after so many decimals; OpenFormula rounds it to significant digits.
FN double share_to_digits(Env env, double share, double digits) {
  const double decimals = power_of_ten(lesser(floor(digits), 15));
  if (!is_open_formula(env)) return round_down_to_whole(share * decimals) / decimals;
  const double scale = decimals * scale_to_15_digits(share * 1e14) / 10;
  return share > 0 && share < 1 ? round_half_up(share * scale) / scale : share;
}

LARGE_FN Result percent_rank_at(Env env, int ranking, Standing at, double x, double digits) {
  if (at.count == 0 || !(digits >= 1)) return error(NUM);
  if (at.at_most == 0 || at.below == at.count) return error(is_open_formula(env) ? VALUE : NA);
  if (at.count == 1) return number(1);
  const double place =
      at.below < at.at_most ? at.below : at.below - 1 + (x - at.before) / (at.after - at.before);
  const double share =
      ranking == RANKING_PERCENT ? place / (at.count - 1) : (place + 1) / (at.count + 1);
  return is_finite(share) ? number(share_to_digits(env, share, digits)) : error(NUM);
}

FN double rank_between(int ranking, double count, double below, double at_most, double order) {
  const double ahead = order != 0 ? below : count - at_most;
  return ahead + (ranking == RANKING_AVERAGE ? (at_most - below + 1) * 0.5 : 1);
}

// `option` is the order of a rank, or the digits of a percentage.
FN Result ranking_at(Env env, int ranking, Standing at, double x, double option) {
  if (ranking >= RANKING_PERCENT) return percent_rank_at(env, ranking, at, x, option);
  return unless(at.at_most == at.below, NA,
                rank_between(ranking, at.count, at.below, at.at_most, option));
}

LARGE_FN Result ranking_in_list(Env env, int ranking, List list, double x, double option) {
  const double largest = 0x1.fffffffffffffp1023;
  Standing standing = {0, 0, 0, -largest, largest};
  for (Cursor at = before_first(); advance(list, &at);) {
    if (at.value.tag == ERROR) return error(error_in(at.value));
    if (!is_numeric(env, at.value)) continue;
    const double y = at.value.number + 0.0;
    standing.count += 1;
    standing.below += y < x ? 1 : 0;
    standing.at_most += y <= x ? 1 : 0;
    if (ranking < RANKING_PERCENT) continue;
    standing.before = greater(standing.before, y < x ? y : -largest);
    standing.after = lesser(standing.after, y > x ? y : largest);
  }
  return ranking_at(env, ranking, standing, x, option);
}

FN Result rank_equal(Env env, double x, Range range, double order) {
  return ranking_in_list(env, RANKING_EQUAL, list_of(&range), x, order);
}

FN Result rank_average(Env env, double x, Range range, double order) {
  return ranking_in_list(env, RANKING_AVERAGE, list_of(&range), x, order);
}

FN Result percent_rank_inc(Env env, Range range, double x, double digits) {
  return ranking_in_list(env, RANKING_PERCENT, list_of(&range), x, digits);
}

FN Result percent_rank_exc(Env env, Range range, double x, double digits) {
  return ranking_in_list(env, RANKING_PERCENT_EXC, list_of(&range), x, digits);
}
