// Long work that releases the GIL, shows its progress, and stops for Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace filldown::python {

/// Lets Python have a word now and then. For the calling thread, while it has released the GIL.
class Pulse {
 public:
  static constexpr std::chrono::milliseconds interval{50};

  /// `progress` is borrowed, and is None or takes what is done and the total.
  explicit Pulse(nanobind::handle progress = nanobind::none()) : progress_(progress) {}

  /// Throws what a signal's handler or `progress` raises. Otherwise it is true, for `Control`.
  bool operator()(std::uint64_t done, std::uint64_t total);

 private:
  nanobind::handle progress_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

using SliceWork = std::function<void(std::size_t first, std::size_t count)>;

/// Shares rows out among up to `threads` threads, or with 0 one for each core. A slice is short
/// enough to stay in the cache and to keep the pulse. Each thread has its own copy of `work`.
void in_slices(std::size_t rows, int threads, Pulse pulse, const SliceWork& work);

}  // namespace filldown::python
