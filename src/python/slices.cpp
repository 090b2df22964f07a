#include "slices.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace filldown::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t most_slice_rows = 1 << 15;

int usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

bool Pulse::operator()(std::uint64_t done, std::uint64_t total) {
  const bool is_end = done == total && !progress_.is_none();
  if (!is_end && Clock::now() - last_ < interval) return true;
  const nanobind::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  if (!progress_.is_none()) progress_(done, total);
  last_ = Clock::now();
  return true;
}

void in_slices(std::size_t rows, int threads, Pulse pulse, const SliceWork& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  const auto take_slices = [&](std::size_t size, const auto& after_each) {
    try {
      const SliceWork own = work;
      for (std::size_t first = 0; (first = next.fetch_add(size)) < rows;) {
        const Clock::time_point start = Clock::now();
        const std::size_t count = std::min(size, rows - first);
        own(first, count);
        done += count;
        if (Clock::now() - start < 2ms) size = std::min(size * 8, most_slice_rows);
        after_each(size);
      }
    } catch (...) {
      next = rows;
      throw;
    }
  };

  std::vector<std::future<void>> helpers;
  const Clock::time_point start = Clock::now();
  take_slices(8, [&](std::size_t size) {
    if (done < rows) pulse(std::min(rows - 1, done.load()), rows);
    // Work that ends sooner would not repay a thread.
    if (threads == 1 || Clock::now() - start < 50us) return;
    const std::size_t wanted = threads > 0 ? threads : usable_cores();
    while (helpers.size() + 1 < wanted && next < rows) {
      helpers.push_back(std::async(std::launch::async, take_slices, size, [](std::size_t) {}));
    }
    threads = 1;
  });
  for (std::future<void>& helper : helpers) helper.get();
  pulse(rows, rows);
}

}  // namespace filldown::python
