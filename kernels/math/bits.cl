// Bitwise operations on whole numbers below 2^48.
#pragma once
#include "math/exponential.cl"

// Excel refuses a fraction, which LibreOffice drops.
FN bool is_no_bit_string(Env env, double x) {
  return (x < 0) | (x >= 0x1p48) | ((x != trunc(x)) & !is_open_formula(env));
}

// The bits are the significand of 2^52 + x, because AVX2 cannot convert 64-bit integers.
FN u64 bit_string(double x) { return as_ulong(trunc(x) + 0x1p52); }

FN Result bitwise_result(Env env, double a, double b, u64 bits) {
  const bool refused = is_no_bit_string(env, a);
  return unless(refused | is_no_bit_string(env, b), NUM,
                as_double(bits | as_ulong(0x1p52)) - 0x1p52);
}

FN Result bitwise_and(Env env, double a, double b) {
  return bitwise_result(env, a, b, bit_string(a) & bit_string(b));
}

FN Result bitwise_or(Env env, double a, double b) {
  return bitwise_result(env, a, b, bit_string(a) | bit_string(b));
}

FN Result bitwise_xor(Env env, double a, double b) {
  return bitwise_result(env, a, b, bit_string(a) ^ bit_string(b));
}

FN Result bits_shifted_left(Env env, double x, double places) {
  const double bounded = lesser(greater(trunc(places), -1023), 1024);
  const double shifted = floor(times_power_of_two(trunc(x), bounded));
  const bool too_far = ((fabs(bounded) > 53) | (shifted >= 0x1p48)) & !is_open_formula(env);
  return unless(too_far | is_no_bit_string(env, x), NUM, shifted);
}

FN Result bits_shifted_right(Env env, double x, double places) {
  return bits_shifted_left(env, x, -places);
}
