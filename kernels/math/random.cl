// Random numbers as a function of a stream and a cell, so that no order of calculation shows.
#pragma once
#include "core/basics.cl"

// The finaliser of SplitMix64.
FN u64 mixed_bits(u64 bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// A stream comes of a key, to which the seed, the recalculation's number, the sheet, the site and
// the draw are added in turn.
FN u64 key_with(u64 key, u64 word) { return mixed_bits(key + word + 0x9e3779b97f4a7c15); }

FN double stream_of_key(u64 key, u64 sheet, u64 site, u64 draw) {
  return (double)(i64)(key_with(key_with(key_with(key, sheet), site), draw) >> 11);
}

// `high` and `low` are the halves of the key of the seed, plus the number of the first scenario.
FN double scenario_stream(double high, double low, double scenario, double sheet, double site) {
  const u64 key = key_with(((u64)(i64)high << 32) + (u64)(i64)low, (u64)(i64)scenario);
  return stream_of_key(key, (u64)(i64)sheet, (u64)(i64)site, 0);
}

// Uniform, and strictly between 0 and 1. This is SplitMix64 (Steele, Lea and Flood) with one Weyl
// sequence down the rows and another across the columns.
FN double random_unit(double stream, double row, double column) {
  // The sums leave the whole numbers in the lowest bits: AVX2 cannot convert to 64-bit integers.
  const u64 bits = mixed_bits(as_ulong(stream) + as_ulong(row + 0x1p52) * 0x9e3779b97f4a7c15 +
                              as_ulong(column + 0x1p52) * 0xd1b54a32d192ed03);
  return as_double((bits >> 12) | 0x3ff0000000000000) - (1 - 0x1p-53);
}

// If no whole number lies between the bounds, the next one above them.
FN Result random_between(double bottom, double top, double stream, double row, double column) {
  const double low = ceil(bottom);
  const double high = greater(low, floor(top));
  const double offset = floor(random_unit(stream, row, column) * (high - low + 1));
  return unless(bottom > top, NUM, lesser(low + offset, high) + 0.0);
}
