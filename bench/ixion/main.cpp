// filldown-bench-ixion: a recalculation inside Ixion, with Filldown and without. Filldown's time
// has all of the adapter in it: finding groups, compiling, gathering and writing back. Ixion's is
// the better of its single-threaded and threaded runs. Neither has Ixion's sorting of dirty cells.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <ixion/formula.hpp>
#include <thread>

#include "bench/ixion/adapter.hpp"
#include "bench/ixion/sheet.hpp"

namespace {

using namespace filldown;

constexpr int rows = 100'000;
constexpr int window = 200;
constexpr int repeats = 5;

struct Model {
  explicit Model(const char* formula) {
    context.append_sheet("Data");
    ixion_host::fill_numbers(context, rows + window, 4);
    dirty = ixion_host::fill_down(context, formula, {0, 0, 4}, rows);
  }

  ixion::model_context context;
  std::vector<ixion::abs_range_t> dirty;
};

double median_milliseconds(const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (int i = 0; i < repeats; ++i) {
    const Clock::time_point start = Clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[repeats / 2];
}

// Whether the values agree to `tolerance`, relatively, and Filldown calculated them all.
bool measure(Engine& engine, const char* name, const char* formula, double tolerance) {
  Model theirs(formula);
  const auto alone = [&](std::size_t threads) {
    return median_milliseconds(
        [&] { ixion::calculate_sorted_cells(theirs.context, theirs.dirty, threads); });
  };
  const double ixion_ms = std::min(alone(0), alone(std::thread::hardware_concurrency()));

  Model ours(formula);
  ixion_host::Tally tally;
  const double filldown_ms = median_milliseconds(
      [&] { tally = ixion_host::calculate_sorted_cells(engine, ours.context, ours.dirty); });

  double difference = 0;
  for (const ixion::abs_range_t& cell : ours.dirty) {
    const double expected = theirs.context.get_numeric_value(cell.first);
    const double actual = ours.context.get_numeric_value(cell.first);
    difference = std::max(difference, std::abs((actual - expected) / expected));
  }
  fmt::print(R"({{"workload": "{}", "rows": {}, "ixion_ms": {:.1f}, "filldown_ms": {:.1f}, )"
             R"("speedup": {:.1f}, "largest_difference": {:.1e}}})"
             "\n",
             name, rows, ixion_ms, filldown_ms, ixion_ms / filldown_ms, difference);
  return tally.ixion == 0 && difference <= tolerance;
}

}  // namespace

int main() {
  Engine engine;
  // Filldown adds a long window in another order.
  if (measure(engine, "arithmetic", "A1*B1+C1/D1-1.5", 0) &&
      measure(engine, "moving_average", "AVERAGE(A1:A200)", window * 0x1p-53)) {
    return 0;
  }
  fmt::print(stderr, "filldown-bench-ixion: Filldown did not give Ixion's values\n");
  return 1;
}
