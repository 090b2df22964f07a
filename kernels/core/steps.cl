// Steps that the planner adds to a formula.
#pragma once
#include "core/basics.cl"

// A cell never shows a blank or -0.
FN Value to_result(Value x) {
  return tagged(x.tag == BLANK ? 0 : x.number + 0.0, x.tag == BLANK ? (Code)NUMBER : x.tag);
}

FN double number_to_result(double x) { return x + 0.0; }

FN bool truncates_to(double x, double whole) { return trunc(x) == whole; }

FN bool lies_between(double x, double low, double high) { return (x >= low) & (x <= high); }
