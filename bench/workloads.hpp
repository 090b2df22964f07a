// What the benchmark calculates: columns of formulas, and the data that they read.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "bench/inputs.hpp"

namespace filldown::bench {

struct FormulaColumn {
  char column;
  /// A1 text with placeholders: see `formula_help`.
  std::string text;
};

struct Workload {
  static constexpr int unlimited = std::numeric_limits<int>::max();

  std::string name;
  std::vector<FormulaColumn> formulas;
  void (*fill)(Inputs&) = nullptr;
  /// For a workload that is about overhead, and so keeps its size.
  int most_rows = unlimited;
  /// Each column is cut into groups of this many rows.
  int group_rows = unlimited;
  /// Whether they are dynamic array formulas.
  bool is_array = false;
  /// Whether one cell stands for the whole column.
  bool is_lone = false;
  /// With more, the general evaluator would take too long to check even one cell.
  int most_checked_rows = unlimited;

  /// Whether it has a sliding range.
  bool has_window() const;
};

/// The workloads that run by default.
std::vector<Workload> standard_workloads();

/// Every shape of range, lookup, criterion and recurrence that should cost linear time.
std::vector<Workload> range_shapes();

/// Array formulas, and other shapes that only the general evaluator's memory makes linear.
std::vector<Workload> array_shapes();

/// Shapes that take every row times every cell, in a fused loop.
std::vector<Workload> loop_shapes();

/// The formulas, in columns P, Q and so on, over the columns that `formula_help` describes.
Workload custom_workload(std::string name, const std::vector<std::string>& formulas);
inline constexpr int most_custom_formulas = 'Z' - 'P' + 1;

inline constexpr std::string_view formula_help =
    R"(Formulas are filled down from row 2, into columns P, Q and so on. In their text,
{r} is the formula's row, {p} the row above, {w} the window's last row, {z} the last
row of all, and {g} the group's number. They can read these seeded columns:
  A-D  reals, 1 to 100           J  unique texts, shuffled
  E    integers, 1 to 1000       K  texts drawn from J
  F    integers, 1 to 12         L  reals near 1
  G    1 to N, shuffled          M  numbers, blanks, booleans, texts and errors
  H    integers, 1 to N          N  20 wildcard patterns that match J and O
  I    1 to N, ascending         O  1000 texts, repeated
Example: filldown-bench --formula 'SUMIF($E$2:$E${z},E{r},$A$2:$A${z})')";

/// `text` with every `placeholder` replaced.
std::string substitute(std::string text, std::string_view placeholder, std::string_view value);

}  // namespace filldown::bench
