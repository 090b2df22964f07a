#include "analysis/tally.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace filldown::analysis {

Sifter::Sifter(const Sieve& sieve) : sieve_(sieve) {
  if (!sieve.edges.empty()) {
    low_ = sieve.edges.front();
    scale_ = (cells - 1) / (sieve.edges.back() - low_);
    if (!std::isnormal(scale_)) scale_ = 1;
  }
  for (const double edge : sieve.edges) guide_[cell_of(edge) + 1] += 2;
  std::partial_sum(guide_.begin(), guide_.end(), guide_.begin());
  for (int cell = 0; cell < cells; ++cell) {
    if (guide_[cell] != guide_[cell + 1] || sieve.keeps[guide_[cell]] != 0) ++guide_[cell];
  }
}

void Sifter::sift(std::span<double> numbers, Tally& tally) const {
  // Most numbers are only counted. With no branch, the others cost those nothing.
  std::uint64_t* const counts = tally.counts.data();
  std::size_t left = 0;
  for (const double x : numbers) {
    const std::size_t guide = guide_[cell_of(x)];
    counts[guide - guide % 2] += 1 - guide % 2;
    numbers[left] = x;
    left += guide % 2;
  }
  const double* const edges = sieve_.edges.data();
  for (const double x : numbers.first(left)) {
    const std::size_t cell = cell_of(x);
    const double* const end = edges + guide_[cell + 1] / 2;
    const double* const edge = std::lower_bound(edges + guide_[cell] / 2, end, x);
    const auto slot = 2 * (edge - edges) + (edge != end && *edge == x ? 1 : 0);
    ++counts[slot];
    if (sieve_.keeps[slot] != 0) tally.kept.push_back(x);
  }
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

bool Tally::is_of(const Sieve& sieve, std::uint64_t trials) const {
  const auto is_possible = [&](std::uint64_t count) { return count <= trials; };
  if (counts.size() != sieve.keeps.size() || !std::ranges::all_of(counts, is_possible) ||
      !is_possible(errors) || !is_possible(others) || numbers() + errors + others != trials ||
      !std::ranges::all_of(kept, [](double x) { return std::isfinite(x); })) {
    return false;
  }
  Tally again = {std::vector<std::uint64_t>(counts.size())};
  std::vector<double> scratch = kept;
  Sifter(sieve).sift(scratch, again);
  for (std::size_t slot = 0; slot < counts.size(); ++slot) {
    if (again.counts[slot] != (sieve.keeps[slot] != 0 ? counts[slot] : 0)) return false;
  }
  return true;
}

Tally tally_of(std::span<const double> numbers, std::span<const Tag> tags,
               std::uint64_t first_trial, const Sifter& sifter, BinnedSums& bins) {
  Tally tally = {std::vector<std::uint64_t>(sifter.slots())};
  std::array<double, 1024> block;
  for (std::size_t i = 0; i < numbers.size();) {
    std::size_t count = 0;
    for (const std::size_t end = std::min(i + block.size(), numbers.size()); i < end; ++i) {
      if (!is_numeric(tags[i])) [[unlikely]] {
        ++(tags[i] == Tag::error ? tally.errors : tally.others);
        if (tags[i] == Tag::error) tally.error_trial = std::min(tally.error_trial, first_trial + i);
        continue;
      }
      // The order of trials would decide between 0 and -0.
      const double x = numbers[i] + 0.0;
      if (x < tally.min.value) [[unlikely]]
        tally.min = {x, first_trial + i};
      if (-x < tally.negated_max.value) [[unlikely]]
        tally.negated_max = {-x, first_trial + i};
      bins.add(x);
      block[count++] = x;
    }
    sifter.sift(std::span(block).first(count), tally);
  }
  tally.sums = bins.take();
  return tally;
}

}  // namespace filldown::analysis
