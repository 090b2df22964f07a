// Rounding as spreadsheets do it: a number stands for its first 15 decimal digits.
#pragma once
#include "core/comparison.cl"

// For a whole n >= 0. Exact up to 1e22, and infinite past 1e308.
FN double power_of_ten(double n) {
  const u64 bits = as_ulong(n + 0x1p52);
  const double ones = (bits & 1 ? 1e1 : 1.0) * (bits & 2 ? 1e2 : 1.0);
  const double fours = (bits & 4 ? 1e4 : 1.0) * (bits & 8 ? 1e8 : 1.0);
  const double sixteens = (bits & 16 ? 1e16 : 1.0) * (bits & 32 ? 1e32 : 1.0);
  const double rest = (bits & 64 ? 1e64 : 1.0) * (bits & 128 ? 1e128 : 1.0);
  const double top = n < 256 ? 1.0 : n < 309 ? 1e256 : as_double(0x7ff0000000000000);
  return (ones * fours) * (sixteens * (rest * top));
}

// Halves go up, and so does whatever is a half to 15 digits. For 0 <= x < 1e15.
FN double round_half_up(double x) {
  const double whole = floor(x);
  const double short_of_half = 0.5 - (x - whole);
  // From 1e14 on, the half is no longer among the 15 digits.
  const double slack = x < 1e14 ? 0.5 : 0.0;
  return whole + (short_of_half * scale_to_15_digits(x) <= slack ? 1.0 : 0.0);
}

FN Result round_to_digits(double x, double digits) {
  const double scale = power_of_ten(trunc(fabs(digits)));
  const double scaled = digits < 0 ? fabs(x) / scale : fabs(x) * scale;
  const double whole = round_half_up(scaled);
  // Both operands are exact, so this is the double nearest to the decimal.
  const double rounded = copysign(digits < 0 ? whole * scale : whole / scale, x);
  return number(scaled < 1e15 ? (whole == 0 ? 0 : rounded) : x);
}

// INT(4.35 * 100) is 435, although the product is just below that.
FN double round_down_to_whole(double x) {
  const double next = floor(x) + 1;
  const bool reaches = (next - x) * scale_to_15_digits(fabs(x)) < 0.5;
  return (reaches & (next != 0) & (fabs(x) < 1e14)) ? next : floor(x);
}
