// What function bodies need from an OpenCL device. host.hpp is its C++ counterpart. The linker
// defines FN, LARGE_FN, TABLE and GLOBAL at the top of each program.

typedef long i64;
typedef ulong u64;
typedef int Code;

typedef struct {
  double number;
  Code tag;
} Value;

// Columns of `stride` rows each, end to end. Null tags mean all numbers. A grid of computed
// values has no buffers: it is `held` by the work-item or, if that is null, is `only` one.
typedef struct {
  GLOBAL const double* numbers;
  GLOBAL const uchar* tags;
  int stride;
  Value only;
  const Value* held;
} Grid;

FN Value grid_cell(Grid grid, int row, int column) {
  if (grid.numbers == 0) return grid.held != 0 ? grid.held[column * grid.stride + row] : grid.only;
  const i64 at = (i64)column * grid.stride + row;
  const Value value = {grid.numbers[at], grid.tags != 0 ? grid.tags[at] : 0};
  return value;
}

// The arrays are indexed by text id. As on the host, an id that nothing has reads as empty text.
typedef struct {
  int dialect;
  double text_count;
  uint empty_text_class;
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

FN bool is_text_id(Env env, double id) { return (id >= 0) & (id < env.text_count); }

// What the text converts to as an operand; NaN if it does not.
FN double text_number(Env env, double id) {
  const double of_empty = (env.dialect & TEXT_IS_ZERO) != 0 ? 0 : as_double(0x7ff8000000000000);
  return is_text_id(env, id) ? env.text_numbers[(uint)id] : of_empty;
}

FN uint class_of_text(Env env, double id) {
  return is_text_id(env, id) ? env.text_classes[(uint)id] : env.empty_text_class;
}

// A whole number, equal for texts that differ in case alone.
FN double text_class(Env env, double id) { return class_of_text(env, id); }

// Whether the texts differ in case at most.
FN bool text_same(Env env, double a, double b) {
  return class_of_text(env, a) == class_of_text(env, b);
}

// Empty text has 0, whether or not it has an id.
FN uint rank_of_text(Env env, double id) {
  return class_of_text(env, id) != env.empty_text_class ? env.text_ranks[(uint)id] + 1 : 0;
}

// -1, 0 or 1 in collation order. Case counts last, and only under CASE_SENSITIVE.
FN int text_order(Env env, double a, double b) {
  if (text_same(env, a, b) && !(env.dialect & CASE_SENSITIVE)) return 0;
  const uint x = rank_of_text(env, a);
  const uint y = rank_of_text(env, b);
  return x < y ? -1 : x > y ? 1 : 0;
}

// The array starts with the offset of each text's letters, and of their end.
FN Spelling text_spelling(Env env, double id) {
  const uint start = is_text_id(env, id) ? env.text_spellings[(uint)id] : 0;
  const uint end = is_text_id(env, id) ? env.text_spellings[(uint)id + 1] : 0;
  const Spelling spelling = {env.text_spellings + start, (int)(end - start)};
  return spelling;
}

// Never reached: the planner keeps on the CPU every step that could meet a regular expression.
FN bool text_matches_regex(Env env, double pattern, double id) { return false; }
