#include "opencl/pace.hpp"

#include <algorithm>
#include <bit>

namespace filldown::opencl {
namespace {

// A system resets a GPU whose kernel runs for about two seconds. A slow GPU takes a tenth of that
// for this many steps or cells of a range.
constexpr double safe_operations = 1 << 28;
constexpr double safe_seconds = 0.2;
// Many kernels only probe their ranges, and must soon be let off.
constexpr double pace_growth = 16;
// A GPU runs these side by side, so fewer would take no less time.
constexpr int least_paced_rows = 256;

std::shared_ptr<double> kept_or_safe(const std::shared_ptr<double>& kept) {
  return kept ? kept : std::make_shared<double>(safe_operations);
}

}  // namespace

Pace::Pace(Device& device, const Executable& executable, const Work& work)
    : has_watchdog_(device.facts.info.is_gpu),
      row_operations_(operations_of_a_row(work)),
      launch_operations_(device.paces.use(executable.recipe.hash, kept_or_safe)) {}

int Pace::rows_in_time(int left) const {
  const double allowed = std::max<double>(*launch_operations_ / row_operations_, least_paced_rows);
  if (!has_watchdog_ || allowed >= left) return left;
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(allowed)));
}

void Pace::learn(int rows, double seconds) {
  const double growth = safe_seconds / std::max(seconds, safe_seconds / pace_growth);
  *launch_operations_ = std::max(safe_operations, rows * row_operations_ * growth);
}

}  // namespace filldown::opencl
