#include "analysis/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace filldown::analysis {
namespace {

double pearson(std::span<const double> a, std::span<const double> b) {
  double aa = 0;
  double bb = 0;
  double ab = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    aa += a[i] * a[i];
    bb += b[i] * b[i];
    ab += a[i] * b[i];
  }
  return aa * bb > 0 ? ab / std::sqrt(aa * bb) : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

Ranking::Ranking(std::span<const double> column) : column_(column) {
  for (std::uint32_t row = 0; row < column.size(); ++row) {
    if (!std::isnan(column[row])) order_.push_back(row);
  }
  std::ranges::sort(order_, {}, [&](std::uint32_t row) { return column[row]; });
  ranks_ = ranks_beside(column);
}

std::vector<double> Ranking::ranks_beside(std::span<const double> other) const {
  std::vector<std::uint32_t> rows = order_;
  std::erase_if(rows, [&](std::uint32_t row) { return std::isnan(other[row]); });
  std::vector<double> ranks(column_.size());
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && column_[rows[end]] == column_[rows[first]]) ++end;
    const double rank = (static_cast<double>(first + end) - static_cast<double>(rows.size())) / 2;
    for (std::size_t i = first; i < end; ++i) ranks[rows[i]] = rank;
  }
  return ranks;
}

double Ranking::correlation(const Ranking& other) const {
  if (order_.size() + other.order_.size() == 2 * column_.size()) {
    return pearson(ranks_, other.ranks_);
  }
  return pearson(ranks_beside(other.column_), other.ranks_beside(column_));
}

}  // namespace filldown::analysis
