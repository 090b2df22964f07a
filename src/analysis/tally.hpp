// What is remembered of one output's trials. Tallies add up to the same in any order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "analysis/exact_sums.hpp"
#include "filldown/value.hpp"

namespace filldown::analysis {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::uint64_t no_trial = std::numeric_limits<std::uint64_t>::max();

constexpr bool is_numeric(Tag tag) { return tag == Tag::number || tag == Tag::boolean; }

/// Cuts the numbers into *slots*: the gap below the first edge, that edge, the next gap, and so on.
/// All numbers are counted by slot, and those in some gaps are kept too. This one device gives
/// percentiles, thresholds and the histogram.
struct Sieve {
  /// Rising.
  std::vector<double> edges = {};
  /// For each slot. Never for an edge, so that a number that is often repeated takes no room.
  std::vector<std::uint8_t> keeps = {1};
};

/// Finds slots through a guide table (Chen and Asau). Borrows the sieve for life.
class SlotFinder {
 public:
  explicit SlotFinder(const Sieve& sieve);

  const Sieve& sieve() const { return sieve_; }
  std::size_t slot_of(double x) const {
    const std::size_t cell = cell_of(x);
    const double* const first = sieve_.edges.data();
    const double* const end = first + guide_[cell + 1];
    const double* const edge = std::lower_bound(first + guide_[cell], end, x);
    return 2 * static_cast<std::size_t>(edge - first) + (edge != end && *edge == x ? 1 : 0);
  }

 private:
  static constexpr int cells = 2048;

  std::size_t cell_of(double x) const {
    return static_cast<int>(std::min(std::max((x - low_) * scale_, 0.0), cells - 1.0));
  }

  const Sieve& sieve_;
  double low_ = 0;
  double scale_ = 1;
  /// How many edges lie in the cells before each.
  std::array<std::uint16_t, cells + 1> guide_ = {};
};

struct Tally {
  /// With the first trial that has it.
  struct Extreme {
    double value = infinity;
    std::uint64_t trial = no_trial;
  };

  /// By slot.
  std::vector<std::uint64_t> counts;
  std::vector<double> kept = {};
  ExactSums sums = {};
  Extreme min = {};
  Extreme negated_max = {};
  std::uint64_t errors = 0;
  std::uint64_t others = 0;
  std::uint64_t error_trial = no_trial;

  /// Both are of one sieve.
  void add(const Tally& other);
  std::uint64_t numbers() const;
};

/// Of consecutive trials. `bins` is scratch.
Tally tally_of(std::span<const double> numbers, std::span<const Tag> tags,
               std::uint64_t first_trial, const SlotFinder& finder, BinnedSums& bins);

}  // namespace filldown::analysis
