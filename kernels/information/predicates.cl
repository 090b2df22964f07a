// Constants, and questions about a value.
#pragma once
#include "math/arithmetic.cl"

FN bool logical_true(void) { return true; }

FN bool logical_false(void) { return false; }

FN bool logical_not(double x) { return x == 0; }

FN Result not_available(void) { return error(NA); }

FN bool is_error(Value x) { return x.tag == ERROR; }

FN bool is_na(Value x) { return (x.tag == ERROR) & (x.number == (double)NA); }

FN bool is_error_but_na(Value x) { return (x.tag == ERROR) & (x.number != (double)NA); }

FN bool is_blank_value(Value x) { return x.tag == BLANK; }

FN bool is_logical_value(Value x) { return x.tag == BOOLEAN; }

FN bool is_number_value(Env env, Value x) { return is_numeric(env, x); }

FN bool is_text_value(Value x) { return x.tag == TEXT; }

FN bool is_nontext_value(Value x) { return x.tag != TEXT; }

FN bool has_odd_whole_part(double x) { return is_odd_whole(trunc(x)); }

FN bool has_even_whole_part(double x) { return !has_odd_whole_part(x); }

FN double number_or_zero(Value x) { return ((x.tag == TEXT) | (x.tag == BLANK)) ? 0 : x.number; }

FN Result error_number(Value x) { return unless(x.tag != ERROR, NA, x.number); }

// The numbers that LibreOffice has for the standard errors.
FN Result open_office_error_number(Value x) {
  const Code code = error_in(x);
  double id = code == EMPTY_RANGE ? 521.0 : 519.0;
  id = code == DIV0 ? 532 : id;
  id = code == REF ? 524 : id;
  id = code == NAME ? 525 : id;
  id = code == NUM ? 503 : id;
  id = code == NA ? 32767 : id;
  return unless(code == OK, NA, id);
}

FN double kronecker_delta(double a, double b) { return a == b ? 1 : 0; }

FN double unit_step(double x, double threshold) { return x >= threshold ? 1 : 0; }
