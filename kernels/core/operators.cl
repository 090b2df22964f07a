// The arithmetic operators. `^` is with POWER, in math/arithmetic.cl.
#pragma once
#include "core/comparison.cl"

FN Result add(double a, double b) { return number(a + b); }

FN Result subtract(double a, double b) { return number(a - b); }

FN Result multiply(double a, double b) { return number(a * b); }

FN Result divide(double a, double b) { return unless(b == 0, DIV0, a / b); }

// A subtraction, because spreadsheets have no negative zero.
FN double negate(double x) { return 0 - x; }

FN double percent(double x) { return x / 100; }

// Whether a - b is mere rounding noise. For Excel, that is less than 8 units in the last place.
FN bool cancels(Env env, double a, double b) {
  const double binade = as_double(as_ulong(a) & 0x7ff0000000000000);
  return is_open_formula(env) ? nearly_equal(a, b) : fabs(a - b) < binade * 0x1p-49;
}

FN Result subtract_snapped(Env env, double a, double b) {
  return number(cancels(env, a, b) ? 0 : a - b);
}

FN Result add_snapped(Env env, double a, double b) { return subtract_snapped(env, a, -b); }
