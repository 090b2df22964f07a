// The helpers that are left folds over their cells: see kernels/statistics/totals.cl.
#pragma once

#include <limits>
#include <string_view>

#include "plan/graph.hpp"

namespace filldown::kernel {
#include "statistics/totals.cl"
}

namespace filldown::plan {

struct Fold {
  int id;                    // For `kernel::part_term`.
  std::string_view part;     // Result (Env, List)
  std::string_view term;     // What one cell contributes.
  std::string_view combine;  // Unchecked.
  double identity;
  // `combine` and then `checked_total`. Empty if the fold cannot overflow.
  std::string_view checked_combine = {};
  // Whether cells go through `inclusively` first.
  bool is_inclusive = false;
};

inline constexpr double largest_number = std::numeric_limits<double>::max();

inline constexpr Fold folds[] = {
    {kernel::SUM_PART, "sum_of", "sum_term", "combine_sum", 0, "checked_sum"},
    {kernel::SQUARES_PART, "squares_of", "square_term", "combine_sum", 0, "checked_sum"},
    {kernel::PRODUCT_PART, "product_of", "product_term", "combine_product", 1, "checked_product"},
    {kernel::COUNT_PART, "count_of", "count_term", "combine_sum", 0},
    {kernel::FILLED_PART, "filled_of", "filled_term", "combine_sum", 0},
    {kernel::MIN_PART, "min_of", "min_term", "combine_min", largest_number},
    {kernel::MAX_PART, "max_of", "max_term", "combine_max", -largest_number},
    {kernel::AND_PART, "and_of", "truth_term", "combine_and", -1},
    {kernel::OR_PART, "or_of", "truth_term", "combine_or", -1},
    {kernel::XOR_PART, "xor_of", "truth_term", "combine_xor", -1},
    {kernel::SUM_A_PART, "sum_a_of", "sum_term", "combine_sum", 0, "checked_sum", true},
    {kernel::MIN_A_PART, "min_a_of", "min_term", "combine_min", largest_number, {}, true},
    {kernel::MAX_A_PART, "max_a_of", "max_term", "combine_max", -largest_number, {}, true},
};

constexpr const Fold* find_fold(std::string_view part) {
  for (const Fold& fold : folds) {
    if (fold.part == part) return &fold;
  }
  return nullptr;
}

// Whether an operand of a list is one value or a short range.
bool is_few_cells(const Graph& graph, NodeId operand);

// The values of such operands, in Excel's order.
Operands few_cells(Graph& graph, const Operands& operands);

// What each cell contributes.
Operands terms_of(Graph& graph, const Fold& fold, const Operands& cells);

// The part's result, from at least one term or partial result.
NodeId combined(Graph& graph, const Fold& fold, Operands terms);

}  // namespace filldown::plan
