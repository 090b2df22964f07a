// The interpreter's own loops over a block, as opposed to those of function bodies.
#pragma once

#include "base/tag_set.hpp"

namespace filldown::cpu {

struct Source {
  const double* numbers;
  const Tag* tags;
};

struct Room {
  double* numbers;
  Tag* tags;
};

struct Sweeps {
  TagSet (*tags_in)(const Tag* tags, int rows);
  // Turns what a failed functions::Loop left into errors, and tags the other rows `plain`.
  void (*decode_failures)(Room out, Tag plain, int rows);
  // Copies the rows of `from` that hold an error.
  void (*pass_errors)(Source from, Room out, int rows);
  void (*select_numbers)(const double* condition, const double* then, const double* otherwise,
                         double* out, int rows);
  void (*select_tags)(const double* condition, const Tag* then, const Tag* otherwise, Tag* out,
                      int rows);
  void (*fill)(double x, double* out, int rows);
  void (*count_from)(double first, double* out, int rows);
  // The entry of each text or blank in a memo of `size` ids. False if an id is not among them.
  bool (*memo_entries)(Source cells, int size, int* entries, int rows);
  // Copies past the caches. No other thread may read the copy before `end_streams`.
  void (*stream)(const void* from, void* to, int bytes);
  void (*end_streams)();
  // Whether all are finite and, for a cell's results, none is -0.
  bool (*are_plain)(const double* numbers, int rows, bool are_results);
  // Whether all are whole numbers from 0 to before `count`.
  bool (*are_ids)(const double* numbers, int rows, double count);
  // Ends a round for one cell of a cycle, whose values are all numbers. The rows that are active
  // take the next value, and are marked as moved if it is not within `max_change` of the one
  // before.
  // Returns how many are marked.
  int (*carry)(const double* next, double* carried, const double* active, double* moved,
               double max_change, int rows);
  // With 0 for -0.
  void (*copy_results)(const double* from, double* to, int rows);
};

// One for each instruction set.
extern const Sweeps sweeps_baseline;
extern const Sweeps sweeps_avx2;
extern const Sweeps sweeps_avx512;

}  // namespace filldown::cpu
