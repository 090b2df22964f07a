// What function bodies need from an OpenCL device. host.hpp is its C++ counterpart. The linker
// defines FN, LARGE_FN, TABLE and GLOBAL at the top of each program.

typedef long i64;
typedef ulong u64;
typedef int Code;

typedef struct {
  double number;
  Code tag;
} Value;

// Columns of `stride` rows each, end to end. Null tags mean all numbers. A grid of one computed
// value has no buffers.
typedef struct {
  GLOBAL const double* numbers;
  GLOBAL const uchar* tags;
  int stride;
  Value only;
} Grid;

FN Value grid_cell(Grid grid, int row, int column) {
  if (grid.numbers == 0) return grid.only;
  const i64 at = (i64)column * grid.stride + row;
  const Value value = {grid.numbers[at], grid.tags != 0 ? grid.tags[at] : 0};
  return value;
}

// The arrays are indexed by text id.
typedef struct {
  int dialect;
  GLOBAL const double* text_numbers;
  GLOBAL const uint* text_classes;
  GLOBAL const uint* text_ranks;
  GLOBAL const uint* text_spellings;
} Env;

// Case-folded code points.
typedef struct {
  GLOBAL const uint* letters;
  int length;
} Spelling;

// What the text converts to as an operand; NaN if it does not.
FN double text_number(Env env, double id) { return env.text_numbers[(uint)id]; }

// A whole number, equal for texts that differ in case alone.
FN double text_class(Env env, double id) { return env.text_classes[(uint)id]; }

// -1, 0 or 1 in collation order. Case counts last, and only under CASE_SENSITIVE.
FN int text_order(Env env, double a, double b) {
  const bool alike = env.text_classes[(uint)a] == env.text_classes[(uint)b];
  if (alike && !(env.dialect & CASE_SENSITIVE)) return 0;
  const uint x = env.text_ranks[(uint)a];
  const uint y = env.text_ranks[(uint)b];
  return x < y ? -1 : x > y ? 1 : 0;
}

// Whether the texts differ in case at most.
FN bool text_same(Env env, double a, double b) {
  return env.text_classes[(uint)a] == env.text_classes[(uint)b];
}

// The array starts with the offset of each text's letters, and of their end.
FN Spelling text_spelling(Env env, double id) {
  const uint start = env.text_spellings[(uint)id];
  const Spelling spelling = {env.text_spellings + start,
                             (int)(env.text_spellings[(uint)id + 1] - start)};
  return spelling;
}

// Never reached: the planner keeps on the CPU every step that could meet a regular expression.
FN bool text_matches_regex(Env env, double pattern, double id) { return false; }
