// What radix methods see of a double.
#pragma once
#include "core/values.cl"

// Integers in the order of the doubles, with -0 as 0.
FN u64 order_key(double x) {
  const u64 bits = as_ulong(x + 0.0);
  return bits ^ ((0 - (bits >> 63)) | ((u64)1 << 63));
}

FN double number_of_order_key(u64 key) {
  return as_double(key ^ (((key >> 63) - 1) | ((u64)1 << 63)));
}
