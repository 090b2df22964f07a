// Constants, and questions about a value.
#pragma once
#include "core/basics.cl"

FN bool logical_true(void) { return true; }

FN bool logical_false(void) { return false; }

FN bool logical_not(double x) { return x == 0; }

FN Result not_available(void) { return error(NA); }

FN bool is_error(Value x) { return x.tag == ERROR; }

FN bool is_na(Value x) { return (x.tag == ERROR) & (x.number == (double)NA); }
