// Operations on a block of plain numbers, for loops that bet on meeting nothing else.
#pragma once

#include "functions/function.hpp"

namespace filldown::cpu {

// Rows come in multiples of this.
inline constexpr int sweep_rows = 32;

// True if the bet is lost: a result is not finite, or a comparison is too close to call. `out` may
// be an operand.
using NumberSweep = bool (*)(const double* left, const double* right, const double* condition,
                             double* out, int rows);

struct SweepKind {
  // `other` is a choice between left and right.
  functions::Operation operation;
  // Whether the operand is one number for all rows.
  bool is_left_single;
  bool is_right_single;
  // Whether numbers that are compared are known to be identical or far apart.
  bool is_clear = false;
  // Whether a clear comparison instead adds `condition` to `out`, in the rows where it holds.
  bool adds = false;
};

// Null if there is none. One for each instruction set.
NumberSweep number_sweep_baseline(SweepKind kind);
NumberSweep number_sweep_avx2(SweepKind kind);
NumberSweep number_sweep_avx512(SweepKind kind);

}  // namespace filldown::cpu
