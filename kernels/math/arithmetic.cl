// Roots, powers, logarithms and remainders, with the domains that spreadsheets give them.
#pragma once
#include "core/comparison.cl"
#include "math/logarithm.cl"

FN double absolute(double x) { return fabs(x); }

FN Result square_root(double x) { return unless(x < 0, NUM, sqrt(fabs(x))); }

FN Result natural_exp(double x) { return number(exp_of(x)); }

FN Result natural_log(double x) { return unless(x <= 0, NUM, log_of(x)); }

// The logarithms are wide, so that a power of the base gives its exponent exactly.
FN Result common_log(double x) {
  const Wide log10_e = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  return unless(x <= 0, NUM, wide_rounded(wide_product(wide_log(x), log10_e)));
}

FN Result log_to_base(double x, double base) {
  const double quotient = wide_rounded(wide_quotient(wide_log(x), wide_log(base)));
  const bool outside = (x <= 0) | (base <= 0);
  return unless(outside | (base == 1), outside ? NUM : DIV0, quotient + 0.0);
}

FN double signum(double x) { return x > 0 ? 1.0 : x < 0 ? -1.0 : 0.0; }

FN bool is_odd_whole(double x) { return fabs(x - 2 * trunc(0.5 * x)) == 1; }

FN Result power(Env env, double base, double exponent) {
  const double magnitude = exponent == 2 ? base * base : pow_of(fabs(base), exponent);
  // A negative base has whole powers, and odd roots such as (-8)^(1/3).
  const double degree = rint(1 / exponent);
  const bool is_root = fabs(fma(degree, exponent, -1.0)) < 0x1p-48;
  const bool odd_root = is_odd_whole(degree) & is_root;
  const bool odd = is_odd_whole(exponent) | odd_root;
  const bool real = (base > 0) | odd_root | (exponent == trunc(exponent));
  const double nonzero = ((base < 0) & odd) ? 0 - magnitude : magnitude;

  const Code zero_to_zero = is_open_formula(env) ? OK : NUM;
  const Code zero_to_negative = is_open_formula(env) ? NUM : DIV0;
  const Code zero_error = exponent == 0 ? zero_to_zero : exponent < 0 ? zero_to_negative : (Code)OK;
  const Result result = {base != 0 ? nonzero : (exponent == 0 ? 1.0 : 0.0),
                         base != 0 ? (real ? (Code)OK : (Code)NUM) : zero_error};
  return result;
}

// Exact, so MOD(1, 0.1) is just under 0.1 as in Excel. OpenFormula takes that for noise.
FN Result modulo(Env env, double x, double divisor) {
  const double quotient = rint(x / divisor);
  const double rest = fma(-quotient, divisor, x);
  const double wrapped = rest * copysign(1.0, divisor) < 0 ? rest + divisor : rest;
  const double snapped = nearly_equal(x, quotient * divisor) ? 0 : wrapped;
  // Excel refuses larger quotients than this.
  const double limit = is_open_formula(env) ? 0x1p53 : 1125900000000.0;
  const Result result = {is_open_formula(env) ? snapped : wrapped, divisor == 0 ? (Code)DIV0
                                                                   : fabs(quotient) < limit
                                                                       ? (Code)OK
                                                                       : (Code)NUM};
  return result;
}
