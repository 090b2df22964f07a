// What lets a C++ compiler read the function bodies. device.cl is its OpenCL counterpart.
//
// Bodies are compiled once per instruction set, so every function here has internal linkage: the
// linker must never pick an AVX-512 copy for baseline code.
#pragma once

#include <cstdint>

#define FN [[gnu::always_inline, maybe_unused]] static inline
#define LARGE_FN [[gnu::noinline, maybe_unused]] static
#define TABLE [[maybe_unused]] static constexpr
#define GLOBAL

namespace filldown {
class TextScope;
enum class Tag : std::uint8_t;
}  // namespace filldown

namespace filldown::kernel {

using i64 = std::int64_t;
using u64 = std::uint64_t;
using uint = std::uint32_t;

// As wide as a double, so that vectorised loops need no packing.
using Code = i64;

// The only built-in functions that bodies may call: IEEE 754 defines each of them exactly.
FN double fabs(double x) { return __builtin_fabs(x); }
FN double sqrt(double x) { return __builtin_sqrt(x); }
FN double floor(double x) { return __builtin_floor(x); }
FN double ceil(double x) { return __builtin_ceil(x); }
FN double trunc(double x) { return __builtin_trunc(x); }
FN double rint(double x) { return __builtin_rint(x); }
FN double copysign(double x, double y) { return __builtin_copysign(x, y); }
FN double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
FN u64 as_ulong(double x) { return __builtin_bit_cast(u64, x); }
FN double as_double(u64 bits) { return __builtin_bit_cast(double, bits); }

struct Value {
  double number;
  Code tag;
};

// Rows from `rows` on are blank. Null tags mean all numbers.
struct Column {
  const double* numbers;
  const Tag* tags;
  int rows;
};

// Cells that ranges are cut from.
struct Grid {
  const Column* columns;
};

FN Value grid_cell(Grid grid, int row, int column) {
  const Column& cells = grid.columns[column];
  if (row >= cells.rows) return {0, 1};
  return {cells.numbers[row], cells.tags != nullptr ? static_cast<Code>(cells.tags[row]) : 0};
}

struct Env {
  int dialect;
  TextScope* texts;
};

// Case-folded code points.
struct Spelling {
  const uint* letters;
  int length;
};

// Facts about a text id: see device.cl. On the host they come from the text itself.
double text_number(Env env, double id);
double text_class(Env env, double id);
int text_order(Env env, double a, double b);
bool text_same(Env env, double a, double b);
Spelling text_spelling(Env env, double id);
bool text_matches_regex(Env env, double pattern, double id);

}  // namespace filldown::kernel
