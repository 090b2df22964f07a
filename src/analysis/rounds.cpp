#include "analysis/rounds.hpp"

#include <algorithm>
#include <utility>

#include "analysis/correlation.hpp"

namespace filldown::analysis {
namespace {

constexpr std::uint64_t first_round_values = 1 << 21;
/// Each round ends at so many times the trials before it. Memory follows the square root of this.
constexpr std::uint64_t growth = 8;

}  // namespace

Rounds::Rounds(const SimulationModel& model, SimulationOptions options, double margin)
    : options_(std::move(options)),
      margin_(margin),
      outputs_(model.outputs().size()),
      varied_(model.varied().size()),
      first_trials_(std::min(
          options_.trials,
          std::clamp<std::uint64_t>(first_round_values / (outputs_ + varied_), 1000, 100'000))) {
  start();
}

void Rounds::start() {
  std::vector<std::vector<double>> thresholds(outputs_);
  for (const auto [output, value] : options_.thresholds) thresholds[output].push_back(value + 0.0);
  distributions_.clear();
  for (auto& values : thresholds)
    distributions_.emplace_back(options_.percentiles, std::move(values));
  correlations_.assign(outputs_, {});
  totals_ = {};
  begin_round(0, first_trials_);
}

void Rounds::begin_round(std::uint64_t first, std::uint64_t end) {
  plan_ = {options_.seed, first, end - first, first == 0 && varied_ > 0 ? outputs_ + varied_ : 0};
  for (const Distribution& distribution : distributions_) {
    plan_.sieves.push_back(distribution.sieve());
  }
  pieces_.clear();
  added_ = 0;
  columns_.clear();
  while (columns_.size() < plan_.columns) columns_.emplace_back(plan_.count);
}

bool Rounds::fits(const Piece& piece) const {
  const auto is_sound = [&](const Tally& tally, const Sieve& sieve) {
    return tally.is_of(sieve, piece.count);
  };
  const auto is_full = [&](const auto& column) { return column.size() == piece.count; };
  return piece.first >= plan_.first && piece.count <= plan_.count &&
         piece.first - plan_.first <= plan_.count - piece.count &&
         std::ranges::equal(piece.tallies, plan_.sieves, is_sound) &&
         piece.columns.size() == plan_.columns && std::ranges::all_of(piece.columns, is_full);
}

bool Rounds::repeats(const Piece& piece) const {
  const auto later = pieces_.upper_bound(piece.first);
  return piece.count > 0 && later != pieces_.end() && later->second < piece.first + piece.count;
}

void Rounds::add(const Piece& piece) {
  if (piece.count == 0) return;
  for (std::size_t i = 0; i < outputs_; ++i) distributions_[i].add(piece.tallies[i]);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    std::ranges::copy(piece.columns[i], columns_[i].data() + piece.first);
  }
  totals_.add(piece.totals);
  pieces_[piece.first + piece.count] = piece.first;
  if ((added_ += piece.count) == plan_.count) end_round();
}

void Rounds::end_round() {
  const std::vector<Ranking> rankings(columns_.begin(), columns_.end());
  for (std::size_t varied = outputs_; varied < rankings.size(); ++varied) {
    for (std::size_t output = 0; output < outputs_; ++output) {
      correlations_[output].push_back(rankings[output].correlation(rankings[varied]));
    }
  }
  const std::uint64_t done = plan_.first + plan_.count;
  if (done == options_.trials) return finish();
  for (Distribution& distribution : distributions_) {
    distribution.narrow(static_cast<double>(done) / static_cast<double>(options_.trials), margin_);
  }
  begin_round(done, std::min(growth * done, options_.trials));
}

void Rounds::finish() {
  SimulationSummary summary = {.correlated_trials = varied_ > 0 ? first_trials_ : 0,
                               .totals = totals_};
  for (std::size_t i = 0; i < outputs_; ++i) {
    std::optional<OutputSummary> output = distributions_[i].summarise();
    if (!output) {
      // The first trials misled. They can all be made again.
      margin_ *= 4;
      return start();
    }
    output->correlations = correlations_[i];
    summary.outputs.push_back(*std::move(output));
  }
  summary_ = std::move(summary);
}

}  // namespace filldown::analysis
