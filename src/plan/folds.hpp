// The helpers that are left folds over their cells: see kernels/statistics/totals.cl.
#pragma once

#include <limits>
#include <string_view>

namespace filldown::plan {

struct Fold {
  std::string_view part;     // Result (Env, List)
  std::string_view term;     // What one cell contributes.
  std::string_view combine;  // Unchecked.
  double identity;
};

inline constexpr Fold folds[] = {
    {"sum_of", "sum_term", "combine_sum", 0},
    {"count_of", "count_term", "combine_sum", 0},
    {"trues_of", "trues_term", "combine_sum", 0},
    {"falses_of", "falses_term", "combine_sum", 0},
    {"min_of", "min_term", "combine_min", std::numeric_limits<double>::max()},
    {"max_of", "max_term", "combine_max", std::numeric_limits<double>::lowest()},
};

constexpr const Fold* find_fold(std::string_view part) {
  for (const Fold& fold : folds) {
    if (fold.part == part) return &fold;
  }
  return nullptr;
}

}  // namespace filldown::plan
