#include "analysis/tally.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace filldown::analysis {

SlotFinder::SlotFinder(const Sieve& sieve) : sieve_(sieve) {
  if (!sieve.edges.empty()) {
    low_ = sieve.edges.front();
    scale_ = (cells - 1) / (sieve.edges.back() - low_);
    if (!std::isnormal(scale_)) scale_ = 1;
  }
  for (const double edge : sieve.edges) ++guide_[cell_of(edge) + 1];
  std::partial_sum(guide_.begin(), guide_.end(), guide_.begin());
}

void Tally::add(const Tally& other) {
  std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
  kept.insert(kept.end(), other.kept.begin(), other.kept.end());
  sums.add(other.sums);
  const auto order = [](const Extreme& extreme) { return std::pair(extreme.value, extreme.trial); };
  min = std::ranges::min(min, other.min, {}, order);
  negated_max = std::ranges::min(negated_max, other.negated_max, {}, order);
  errors += other.errors;
  others += other.others;
  error_trial = std::min(error_trial, other.error_trial);
}

std::uint64_t Tally::numbers() const { return std::reduce(counts.begin(), counts.end()); }

Tally tally_of(std::span<const double> numbers, std::span<const Tag> tags,
               std::uint64_t first_trial, const SlotFinder& finder, BinnedSums& bins) {
  const std::span<const std::uint8_t> keeps = finder.sieve().keeps;
  Tally tally = {std::vector<std::uint64_t>(keeps.size())};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (!is_numeric(tags[i])) [[unlikely]] {
      ++(tags[i] == Tag::error ? tally.errors : tally.others);
      if (tags[i] == Tag::error) tally.error_trial = std::min(tally.error_trial, first_trial + i);
      continue;
    }
    // The order of trials would decide between 0 and -0.
    const double x = numbers[i] + 0.0;
    if (x < tally.min.value) tally.min = {x, first_trial + i};
    if (-x < tally.negated_max.value) tally.negated_max = {-x, first_trial + i};
    bins.add(x);
    const std::size_t slot = finder.slot_of(x);
    ++tally.counts[slot];
    if (keeps[slot] != 0) tally.kept.push_back(x);
  }
  tally.sums = bins.take();
  return tally;
}

}  // namespace filldown::analysis
