// Monte Carlo simulation: a workbook's random cells are drawn anew in each *trial*.
//
// Trial k is scenario k of a model with no inputs, so `Recalculation{.seed = s, .number = k}`
// replays it. A summary depends on the workbook and on `SimulationOptions` alone: not on back ends,
// threads or machines. Memory grows with the square root of the number of trials.
//
// Link with `filldown::workbook`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "filldown/analysis.hpp"

namespace filldown {

/// Makes each cell of a target uncertain, by entering a formula, with or without its `=`, or one of
/// these, whose arguments may be formulas:
///
///     normal(mean, deviation)       triangular(least, likeliest, most)
///     lognormal(mean, deviation)    pert(least, likeliest, most)
///     uniform(least, most)          discrete(values, weights)
///
/// Those of `lognormal` describe the logarithm, as in LOGNORM.INV. Those of `discrete` are arrays
/// such as `{1,2,3}` or ranges of constants, and with no weights all values are equally likely.
[[nodiscard]] FILLDOWN_API std::optional<Diagnostic> vary(Workbook& book, const Target& target,
                                                          std::string_view distribution);

/// Immutable, cheap to copy, and safe across threads.
struct SimulationModel {
  /// It has no inputs. Its outputs are `outputs()` and then `varied()`.
  CompiledModel compiled;
  std::size_t output_count = 0;

  std::span<const Cell> outputs() const { return compiled.outputs().first(output_count); }
  /// The cells against which the outputs are correlated.
  std::span<const Cell> varied() const { return compiled.outputs().subspan(output_count); }
};

/// `varied` names the cells to correlate, such as those given to `vary`. The other random cells
/// that the outputs need come after them, if there are at most 20. Refuses outputs that no random
/// cell reaches. All else is as for `Workbook::compile`.
FILLDOWN_API Expected<SimulationModel> compile_simulation(Workbook& book, Engine& engine,
                                                          std::span<const Area> outputs,
                                                          std::span<const Area> varied = {},
                                                          const Recalculation& recalculation = {});

/// A plain value.
struct SimulationOptions {
  struct Threshold {
    /// Counts into `SimulationModel::outputs`.
    std::size_t output = 0;
    double value = 0;
  };

  /// From 1 to 10^12. They are numbered from 0.
  std::uint64_t trials = 10'000;
  std::uint64_t seed = 0;
  /// From 0 to 100, and at most 101 of them.
  std::vector<double> percentiles = {1, 5, 25, 50, 75, 95, 99};
  /// At most 1,000 for each output.
  std::vector<Threshold> thresholds = {};
};

/// At most 100 bins of one round width, which leave out far tails. A plain value.
struct Histogram {
  /// One more than `counts`, or none if there are no numbers. A bin includes its lower edge.
  std::vector<double> edges;
  std::vector<std::uint64_t> counts;
  /// The numbers outside the bins.
  std::uint64_t below = 0;
  std::uint64_t above = 0;
};

/// Of the trials in which one output is a number, TRUE being 1 and FALSE 0. A figure that needs
/// more numbers than there are is NaN. A plain value.
struct OutputSummary {
  struct Threshold {
    double value = 0;
    /// The numbers that are in neither equal the value.
    std::uint64_t below = 0;
    std::uint64_t above = 0;
  };

  /// These add up to the trials. `others` are texts and blanks.
  std::uint64_t numbers = 0;
  std::uint64_t errors = 0;
  std::uint64_t others = 0;

  /// From exact sums. `stdev` is that of a sample, and `standard_error` that of the mean.
  double mean = 0;
  double stdev = 0;
  double standard_error = 0;
  double min = 0;
  double max = 0;
  /// The first trial that has each, if any does.
  std::uint64_t min_trial = 0;
  std::uint64_t max_trial = 0;
  std::uint64_t error_trial = 0;

  /// In the order of the options. Percentiles are exact: PERCENTILE.INC, rounded as NumPy does.
  std::vector<double> percentiles;
  std::vector<Threshold> thresholds;
  Histogram histogram;
  /// Spearman's, with each of `SimulationModel::varied`. NaN if either is constant.
  std::vector<double> correlations;
};

/// A plain value.
struct SimulationSummary {
  std::vector<OutputSummary> outputs;
  /// Correlations are over so many of the first trials: up to 100,000, or fewer with many cells.
  std::uint64_t correlated_trials = 0;
  RunTotals totals;
};

/// Consecutive trials. Borrowed for the call.
struct Samples {
  std::uint64_t first = 0;
  std::size_t count = 0;
  /// One for each output of `SimulationModel::compiled`.
  std::span<const Results> columns;
  /// For `Results::text`.
  const TextTable* texts = nullptr;
};

/// Takes every trial once, in order, on the calling thread. A diagnostic ends the simulation.
using SampleSink = std::function<std::optional<Diagnostic>(const Samples&)>;

/// A whole simulation on this machine. Safe across threads.
FILLDOWN_API Expected<SimulationSummary> simulate(const SimulationModel& model,
                                                  const SimulationOptions& options,
                                                  const Control& control = {},
                                                  const SampleSink& sink = nullptr);

/// A simulation whose trials run elsewhere. It goes in a few *rounds*, each of several times the
/// trials of the one before. A round may be cut anywhere, and its pieces added in any order:
///
///     while (const auto round = simulation->round()) {
///       for (auto [first, count] : any_cut_of(round->first, round->count))
///         simulation->add(*tally_trials(model, round->plan, first, count));
///     }
///
/// Plans and tallies are bytes, for the same release of Filldown. For one thread at a time.
class FILLDOWN_API Simulation {
 public:
  struct Round {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    std::string plan;
  };

  /// It keeps nothing of the model, and calculates no trial.
  static Expected<Simulation> start(const SimulationModel& model, const SimulationOptions& options);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// The same until all its trials are added; none at the end. Rounds follow each other, but about
  /// once in a million simulations they start again from trial 0.
  std::optional<Round> round() const;
  /// Refuses, and then changes nothing, a tally of another plan or of trials that it has already.
  [[nodiscard]] std::optional<Diagnostic> add(std::string_view tally);
  /// Refused before the end.
  Expected<SimulationSummary> summary() const;

  struct State;  // Opaque.

 private:
  explicit Simulation(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Runs some trials of a round, and returns their tally for `Simulation::add`. `model` is compiled
/// from the same workbook in the same way, clock included. Safe across threads.
FILLDOWN_API Expected<std::string> tally_trials(const SimulationModel& model, std::string_view plan,
                                                std::uint64_t first, std::uint64_t count,
                                                const Control& control = {});

}  // namespace filldown
