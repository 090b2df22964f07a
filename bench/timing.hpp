#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace filldown::bench {

/// Of repeated calls, in seconds.
struct Timing {
  double median = 0;
  /// The interquartile range, as a share of the median.
  double spread = 0;
};

template <class Call>
double seconds_of(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// After one call that is not timed, at least five, for about so many seconds.
template <class Call>
Timing time_repeatedly(const Call& call, double seconds) {
  constexpr std::size_t fewest = 5;
  constexpr std::size_t most = 10'001;
  call();
  std::vector<double> times;
  for (double total = 0; times.size() < fewest || (total < seconds && times.size() < most);) {
    total += times.emplace_back(seconds_of(call));
  }
  std::sort(times.begin(), times.end());
  const auto quartile = [&](std::size_t q) { return times[(times.size() - 1) * q / 4]; };
  return {quartile(2), (quartile(3) - quartile(1)) / quartile(2)};
}

}  // namespace filldown::bench
