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
  /// Whether so many trials can have given it.
  bool is_of(const Sieve& sieve, std::uint64_t trials) const;
};

/// Passes numbers through a sieve, by way of a guide table (Chen and Asau). Borrows the sieve for
/// life.
class Sifter {
 public:
  static constexpr std::size_t most_edges = 0x7fff;

  explicit Sifter(const Sieve& sieve);

  std::size_t slots() const { return sieve_.keeps.size(); }
  /// Adds to the counts and to the kept numbers. It spoils `numbers`.
  void sift(std::span<double> numbers, Tally& tally) const;

 private:
  static constexpr int cells = 2048;

  std::size_t cell_of(double x) const {
    return static_cast<int>(std::min(std::max((x - low_) * scale_, 0.0), cells - 1.0));
  }

  const Sieve& sieve_;
  double low_ = 0;
  double scale_ = 1;
  /// The first slot of each cell, which is even, plus 1 if the cell has an edge or is kept.
  std::array<std::uint16_t, cells + 1> guide_ = {};
};

/// Of consecutive trials. `bins` is scratch.
Tally tally_of(std::span<const double> numbers, std::span<const Tag> tags,
               std::uint64_t first_trial, const Sifter& sifter, BinnedSums& bins);

}  // namespace filldown::analysis
