#include "analysis/distribution.hpp"

#include <charconv>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

namespace filldown::analysis {
namespace {

/// Until there are so many numbers, all are kept.
constexpr std::uint64_t enough_for_bins = 1000;

/// The nearest double, on any machine.
double decimal(std::int64_t digits, int exponent) {
  const std::string text = std::to_string(digits) + 'e' + std::to_string(exponent);
  double x = 0;
  std::from_chars(text.data(), text.data() + text.size(), x);
  return x;
}

/// Multiples of 1, 2 or 5 times a power of ten, from `low` or less to more than `high`.
std::vector<double> round_edges(double low, double high, double least_width) {
  for (int exponent = static_cast<int>(std::log10(least_width)) - 2;; ++exponent) {
    for (const int digit : {1, 2, 5}) {
      const double width = decimal(digit, exponent);
      if (width < least_width) continue;
      auto multiple = static_cast<std::int64_t>(std::floor(low / width)) + 1;
      while (decimal(multiple * digit, exponent) > low) --multiple;
      std::vector<double> edges;
      while (edges.empty() || edges.back() <= high) {
        edges.push_back(decimal(multiple++ * digit, exponent));
      }
      return edges;
    }
  }
}

}  // namespace

Distribution::Distribution(std::vector<double> percentiles, std::vector<double> thresholds)
    : percentiles_(std::move(percentiles)), thresholds_(std::move(thresholds)) {
  cut(std::array{Interval{}});
}

Distribution::Interval Distribution::locate(double rank) const {
  if (rank < 0) return {};
  auto left = static_cast<std::uint64_t>(rank);
  std::size_t kept = 0;
  for (std::size_t slot = 0; slot < tally_.counts.size(); ++slot) {
    const std::uint64_t count = tally_.counts[slot];
    if (left >= count) {
      left -= count;
      kept += sieve_.keeps[slot] != 0 ? count : 0;
    } else if (sieve_.keeps[slot] != 0) {
      return {tally_.kept.at(kept + left), tally_.kept.at(kept + left)};
    } else {
      return {slot > 0 ? sieve_.edges[(slot - 1) / 2] : -infinity,
              slot / 2 < sieve_.edges.size() ? sieve_.edges[slot / 2] : infinity};
    }
  }
  return {};
}

void Distribution::choose_bins() {
  const auto count = static_cast<double>(tally_.numbers());
  const auto at = [&](double rank) { return std::clamp(locate(rank).low, -1e300, 1e300); };
  double low = at(0);
  double high = at(count - 1);
  const double tail = std::floor(count / 200);
  if (const double body = at(count - 1 - tail) - at(tail); body > 0) {
    low = std::max(low, at(tail) - body / 4);
    high = std::min(high, at(count - 1 - tail) + body / 4);
  }
  const auto is_whole = [](double x) { return x == std::floor(x); };
  const bool are_whole = std::ranges::all_of(tally_.kept, is_whole) && is_whole(at(count / 2));
  const double bins = std::clamp(2 * std::sqrt(count), 10.0, 98.0);
  const double finest = are_whole ? 1 : 1e-300;
  bin_edges_ =
      round_edges(low, high, std::max({(high - low) / bins, std::max(-low, high) * 1e-12, finest}));
}

void Distribution::cut(std::span<const Interval> windows) {
  Sieve finer = {sieve_.edges, {}};
  std::vector<double>& edges = finer.edges;
  edges.insert(edges.end(), thresholds_.begin(), thresholds_.end());
  edges.insert(edges.end(), bin_edges_.begin(), bin_edges_.end());
  for (const auto [low, high] : windows) edges.insert(edges.end(), {low, high});
  std::erase_if(edges, [](double edge) { return std::isinf(edge); });
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());

  finer.keeps.resize(2 * edges.size() + 1);
  std::vector<std::uint64_t> counts(finer.keeps.size());
  for (std::size_t gap = 0, old = 0; gap <= edges.size(); ++gap) {
    const double low = gap > 0 ? edges[gap - 1] : -infinity;
    const double high = gap < edges.size() ? edges[gap] : infinity;
    const auto holds_gap = [&](Interval window) {
      return window.low <= low && high <= window.high;
    };
    if (sieve_.keeps[2 * old] != 0) {
      finer.keeps[2 * gap] = std::ranges::any_of(windows, holds_gap) ? 1 : 0;
    } else {
      counts[2 * gap] = tally_.counts[2 * old];
    }
    if (old < sieve_.edges.size() && sieve_.edges[old] == high) {
      counts[2 * gap + 1] = tally_.counts[2 * old++ + 1];
    }
  }
  sieve_ = std::move(finer);
  tally_.counts = std::move(counts);
  std::vector<double> kept = std::exchange(tally_.kept, {});
  Sifter(sieve_).sift(kept, tally_);
}

void Distribution::narrow(double share_done, double margin) {
  if (tally_.numbers() < enough_for_bins) return;
  std::ranges::sort(tally_.kept);
  if (bin_edges_.empty()) choose_bins();
  const auto count = static_cast<double>(tally_.numbers());
  std::vector<Interval> windows;
  for (const double percentile : percentiles_) {
    // How many of these numbers are below the percentile of all is hypergeometric. The constant is
    // for the ends, where that is far from normal.
    const double p = percentile / 100;
    const double reach = margin * (std::sqrt(count * p * (1 - p) * (1 - share_done)) + 2);
    windows.push_back({locate(count * p - reach).low, locate(count * p + reach).high});
  }
  cut(windows);
}

std::uint64_t Distribution::count_below(double edge, bool or_equal) const {
  const auto slot = 2 * (std::ranges::lower_bound(sieve_.edges, edge) - sieve_.edges.begin()) + 1;
  return std::reduce(tally_.counts.begin(), tally_.counts.begin() + slot + (or_equal ? 1 : 0));
}

std::optional<OutputSummary> Distribution::summarise() {
  const std::uint64_t count = tally_.numbers();
  OutputSummary summary = {count, tally_.errors, tally_.others};
  summary.mean = count > 0 ? tally_.sums.mean(count) : no_figure;
  summary.stdev = count > 1 ? tally_.sums.deviation(count) : no_figure;
  summary.standard_error = summary.stdev / std::sqrt(static_cast<double>(count));
  summary.min = count > 0 ? tally_.min.value : no_figure;
  summary.max = count > 0 ? -tally_.negated_max.value : no_figure;
  summary.min_trial = count > 0 ? tally_.min.trial : 0;
  summary.max_trial = count > 0 ? tally_.negated_max.trial : 0;
  summary.error_trial = tally_.errors > 0 ? tally_.error_trial : 0;

  std::ranges::sort(tally_.kept);
  if (count == 0) summary.percentiles.assign(percentiles_.size(), no_figure);
  for (const double percentile : std::span(percentiles_).subspan(summary.percentiles.size())) {
    const double rank = static_cast<double>(count - 1) * (percentile / 100);
    const auto [a, a_high] = locate(std::floor(rank));
    const auto [b, b_high] = locate(std::ceil(rank));
    if (a != a_high || b != b_high) return {};
    const double share = rank - std::floor(rank);
    summary.percentiles.push_back(share < 0.5 ? a + (b - a) * share : b - (b - a) * (1 - share));
  }

  for (const double value : thresholds_) {
    summary.thresholds.push_back({value, count_below(value), count - count_below(value, true)});
  }
  if (count == 0) return summary;
  if (bin_edges_.empty()) {
    choose_bins();
    cut({});
  }
  Histogram& histogram = summary.histogram;
  histogram = {
      bin_edges_, {}, count_below(bin_edges_.front()), count - count_below(bin_edges_.back())};
  for (std::size_t bin = 0; bin + 1 < bin_edges_.size(); ++bin) {
    histogram.counts.push_back(count_below(bin_edges_[bin + 1]) - count_below(bin_edges_[bin]));
  }
  return summary;
}

}  // namespace filldown::analysis
