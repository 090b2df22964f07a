// Exact percentiles in one pass and little memory (after Munro and Paterson, "Selection and sorting
// with limited storage"). Trials come in random order, so the numbers so far tell where a
// percentile of all will lie, and only those near there are kept.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/tally.hpp"
#include "filldown/simulation.hpp"

namespace filldown::analysis {

/// Of one output, over the trials so far.
class Distribution {
 public:
  Distribution(std::vector<double> percentiles, std::vector<double> thresholds);

  const Sieve& sieve() const { return sieve_; }
  /// Takes a tally of that sieve.
  void add(const Tally& tally) { tally_.add(tally); }

  /// Keeps less from now on: `margin` standard deviations to each side of a percentile.
  void narrow(double share_done, double margin);
  /// With no correlations. None if a percentile has left what was kept.
  std::optional<OutputSummary> summarise();

 private:
  struct Interval {
    double low = -infinity;
    double high = infinity;
  };

  // These need the kept numbers in order.

  /// Where the number of this rank lies, counted from 0. The ends are equal if it is known.
  Interval locate(double rank) const;
  /// Needs all numbers to have been kept.
  void choose_bins();

  /// Adds the edges of bins and windows, which lie in kept gaps, and keeps only what is in a
  /// window.
  void cut(std::span<const Interval> windows);
  std::uint64_t count_below(double edge, bool or_equal = false) const;

  std::vector<double> percentiles_;
  std::vector<double> thresholds_;
  std::vector<double> bin_edges_;
  Sieve sieve_;
  Tally tally_ = {{0}};
};

}  // namespace filldown::analysis
