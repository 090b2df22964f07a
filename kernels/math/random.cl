// Random numbers as a function of a stream and a cell, so that no order of calculation shows.
#pragma once
#include "core/basics.cl"

// Uniform, and strictly between 0 and 1. This is SplitMix64 (Steele, Lea and Flood) with one Weyl
// sequence down the rows and another across the columns.
FN double random_unit(double stream, double row, double column) {
  // The sums leave the whole numbers in the lowest bits: AVX2 cannot convert to 64-bit integers.
  u64 bits = as_ulong(stream) + as_ulong(row + 0x1p52) * 0x9e3779b97f4a7c15 +
             as_ulong(column + 0x1p52) * 0xd1b54a32d192ed03;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  bits ^= bits >> 31;
  return as_double((bits >> 12) | 0x3ff0000000000000) - (1 - 0x1p-53);
}

// If no whole number lies between the bounds, the next one above them.
FN Result random_between(double bottom, double top, double stream, double row, double column) {
  const double low = ceil(bottom);
  const double high = greater(low, floor(top));
  const double offset = floor(random_unit(stream, row, column) * (high - low + 1));
  return unless(bottom > top, NUM, lesser(low + offset, high) + 0.0);
}
