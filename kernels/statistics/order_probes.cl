// Order statistics from the sorted numbers of a fixed range: see src/index/sorted_numbers.hpp.
//
// `failure` is the range's first error, if it has one. It follows the function's own operands, so
// that their errors win, as they do in the plain bodies.
#pragma once
#include "statistics/order.cl"

// So many numbers from the start of a bucket are searched without a branch. As many infinities
// follow the sorted numbers.
enum { SORTED_SCAN = 8 };

// A guide spreads the numbers evenly over buckets, whatever their distribution. It cuts the keys
// from its low number to its high one into equal bins, and holds the first bucket of each.
enum { GUIDE_LOW, GUIDE_HIGH, GUIDE_SHIFT, GUIDE_BIN_SHARE, GUIDE_BINS };

// Never smaller for a larger number.
FN int guided_bucket(Flat guide, double x) {
  const double inside = lesser(guide[GUIDE_HIGH], greater(guide[GUIDE_LOW], x));
  const u64 offset = order_key(inside) - order_key(guide[GUIDE_LOW]);
  const int shift = (int)guide[GUIDE_SHIFT];
  const u64 bin = offset >> shift;
  const double within = (double)(i64)(offset - (bin << shift)) * guide[GUIDE_BIN_SHARE];
  const double first = guide[GUIDE_BINS + bin];
  return (int)(first + within * (guide[GUIDE_BINS + bin + 1] - first));
}

// The first place from `first` to `end` whose number is above x or, if `or_equal`, not below it.
LARGE_FN int first_place_past(Flat sorted, int first, int end, double x, bool or_equal) {
  // A crowded bucket is most often a run of one number.
  if (sorted[first] == sorted[end - 1]) {
    return (or_equal ? sorted[first] >= x : sorted[first] > x) ? first : end;
  }
  while (first < end) {
    const int middle = first + (end - first) / 2;
    const bool is_past = or_equal ? sorted[middle] >= x : sorted[middle] > x;
    first = is_past ? first : middle + 1;
    end = is_past ? middle : end;
  }
  return first;
}

// Without its neighbours. `starts` has the first place of each bucket.
FN Standing standing_in_bucket(double x, int bucket, Flat sorted, Flat starts) {
  const int first = (int)starts[bucket];
  Standing at = {0, first, first, 0, 0};
  if (sorted[first + SORTED_SCAN - 1] <= x && is_finite(x)) {
    at.below = first_place_past(sorted, first, (int)starts[bucket + 1], x, true);
    at.at_most = first_place_past(sorted, first, (int)starts[bucket + 1], x, false);
    return at;
  }
  for (int i = 0; i < SORTED_SCAN - 1; ++i) {
    at.below += sorted[first + i] < x ? 1 : 0;
    at.at_most += sorted[first + i] <= x ? 1 : 0;
  }
  return at;
}

FN Result ranking_in_sorted(Env env, double x, double option, double failure, double ranking,
                            double count, Flat sorted, Flat guide, Flat starts) {
  (void)failure;
  Standing at = standing_in_bucket(x, guided_bucket(guide, x), sorted, starts);
  at.count = (int)count;
  if ((int)ranking >= RANKING_PERCENT && at.below > 0) {
    at.before = sorted[at.below - 1];
    at.after = sorted[at.below];
  }
  return ranking_at(env, (int)ranking, at, x, option);
}

FN Result pick_from_sorted(double k, double failure, double pick, double count, Flat sorted) {
  (void)failure;
  const Result place = place_to_pick((int)pick, k, count);
  if (place.error != OK) return place;
  const int at = (int)place.number;
  return between_places(sorted[at], sorted[at + 1], place.number);
}
