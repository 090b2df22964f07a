// Spearman's rank correlation.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace filldown::analysis {

/// A column of numbers in which NaN stands for none.
class Ranking {
 public:
  /// Borrows the column for life.
  explicit Ranking(std::span<const double> column);

  /// Over the rows in which both have a number. NaN if either is constant there.
  double correlation(const Ranking& other) const;

 private:
  /// Less their mean. Ties share their ranks, and rows that either column lacks have 0.
  std::vector<double> ranks_beside(std::span<const double> other) const;

  std::span<const double> column_;
  /// The rows that have numbers, by number.
  std::vector<std::uint32_t> order_;
  std::vector<double> ranks_;
};

}  // namespace filldown::analysis
