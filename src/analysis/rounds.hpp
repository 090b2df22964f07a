// A simulation goes in rounds, between which its distributions narrow what they keep.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "analysis/distribution.hpp"

namespace filldown::analysis {

/// All that is needed to tally the trials of one round.
struct Plan {
  std::uint64_t seed = 0;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  /// How many of the model's outputs are wanted trial by trial: all or none.
  std::uint64_t columns = 0;
  /// One for each output.
  std::vector<Sieve> sieves = {};
};

/// Some trials of a round.
struct Piece {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::vector<Tally> tallies = {};
  /// With NaN for what is no number.
  std::vector<std::vector<double>> columns = {};
  RunTotals totals = {};
};

class Rounds {
 public:
  /// The options are valid. See `Distribution::narrow` for the margin, which only tests need to
  /// set.
  Rounds(const SimulationModel& model, SimulationOptions options, double margin = 5.5);

  /// Null at the end.
  const Plan* plan() const { return summary_ ? nullptr : &plan_; }
  /// Whether the plan can have given a piece.
  bool fits(const Piece& piece) const;
  /// Whether the round has some of the trials of a piece that fits.
  bool repeats(const Piece& piece) const;
  void add(const Piece& piece);
  const std::optional<SimulationSummary>& summary() const { return summary_; }

 private:
  void start();
  void begin_round(std::uint64_t first, std::uint64_t end);
  void end_round();
  void finish();

  SimulationOptions options_;
  double margin_;
  std::size_t outputs_;
  std::size_t varied_;
  /// Those of the first round, which alone are correlated.
  std::uint64_t first_trials_;

  std::vector<Distribution> distributions_;
  std::vector<std::vector<double>> correlations_;
  RunTotals totals_;
  std::optional<SimulationSummary> summary_;

  // Of the round.
  Plan plan_;
  /// The first trial of each piece, by its end.
  std::map<std::uint64_t, std::uint64_t> pieces_;
  std::uint64_t added_ = 0;
  std::vector<std::vector<double>> columns_;
};

}  // namespace filldown::analysis
