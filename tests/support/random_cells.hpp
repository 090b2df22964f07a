// Seeded columns for property tests.
#pragma once

#include <cstdint>
#include <vector>

#include "support/sheet.hpp"

namespace filldown::test {

// SplitMix64, which gives the same numbers everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  int below(int bound) { return static_cast<int>(next() % static_cast<std::uint64_t>(bound)); }
  double between(double low, double high);

  template <class T>
  const T& one_of(const std::vector<T>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }

 private:
  std::uint64_t state_;
};

// How many cells in a thousand are of each kind. The others are numbers: half of them small and
// whole, so that there are duplicates, zeros and -0.
struct Mix {
  int blanks = 0;
  int texts = 0;
  int booleans = 0;
  int errors = 0;
  // Huge and tiny numbers.
  int outliers = 0;
};

inline constexpr Mix mixed = {
    .blanks = 80, .texts = 80, .booleans = 40, .errors = 20, .outliers = 20};

// Blanks hold rubbish in their double, as a host's may.
std::vector<Value> random_column(Random& random, Sheet& sheet, int rows, const Mix& mix = {});

}  // namespace filldown::test
