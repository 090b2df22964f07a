#include "analysis/search.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace filldown::analysis {
namespace {

constexpr double rounding_error = 1e-9;
constexpr int widenings_of_one_sign = 3;
constexpr int most_widenings = 7;
/// Each looks eight times closer, so these reach the last bit.
constexpr int late_zooms = 18;
constexpr int early_zooms = 3;
constexpr std::size_t most_jumps = 8;
/// Of TOMS 748, in all, and before it starts anew from its latest bracket.
constexpr int most_steps = 1500;
constexpr std::size_t most_closing_points = 16;

/// Two to the power of half of this.
double half_octaves(int count) {
  return std::ldexp(count % 2 != 0 ? std::numbers::sqrt2 : 1.0, count >> 1);
}

}  // namespace

Search::Search(double start, double goal, const SolveOptions& options)
    : options_(options),
      start_(std::clamp(start, options.low, options.high)),
      goal_(goal),
      scale_(start_ != 0 ? start_ : 1) {
  widen();
}

void Search::take(std::span<const double> reached) {
  const auto known = std::ssize(points_);
  for (std::size_t i = 0; i < wanted_.size(); ++i) points_.push_back({wanted_[i], reached[i]});
  if (!closing_.empty()) closing_.push_back(points_.back());
  if (known > 0) {
    std::ranges::inplace_merge(points_, points_.begin() + known, {}, &Point::x);
  }
  wanted_.clear();

  if (const Point nearest = points_[best()]; nearest.y == goal_) {
    solution_ = {Solution::Status::solved, nearest.x, nearest.y};
  }
  if (!is_busy() && !closing_.empty()) close_in();
  if (!is_busy()) start_closing();
  // A solution beside a pole is likelier to be meant than one of the other sign.
  if (!is_busy() && widenings_ == widenings_of_one_sign && zooms_ < early_zooms) zoom();
  if (!is_busy()) widen();
  if (!is_busy() && zooms_ < early_zooms + late_zooms) zoom();
  if (!is_busy()) conclude();
}

// Boost calls the function itself. So each step runs it again from the start, with the answers so
// far; its first new question is noted, and answered with a root, which ends it.
void Search::close_in() {
  if (closing_.size() < most_closing_points && !std::isnan(closing_.back().y) &&
      ++steps_ <= most_steps) {
    const auto excess = [&](Point point) { return std::clamp(point.y - goal_, -1e150, 1e150); };
    const Point low = closing_[0];
    const Point high = closing_[1];
    std::size_t asked = 2;
    const auto function = [&](double x) {
      if (asked < closing_.size()) return excess(closing_[asked++]);
      if (low.x < x && x < high.x) want(x);
      return 0.0;
    };
    std::uintmax_t most_calls = most_closing_points;
    boost::math::tools::toms748_solve(
        function, low.x, high.x, excess(low), excess(high),
        [&](double a, double b) { return is_closed(a, b); }, most_calls);
  }
  if (wanted_.empty()) closing_.clear();
}

void Search::start_closing() {
  const auto is_bracket = [&](Point low, Point high) {
    return straddle(low, high) && std::ranges::count(jumps_, low.x) == 0;
  };
  while (!is_busy() && jumps_.size() < most_jumps) {
    const std::optional<std::size_t> pair = nearest_pair(is_bracket);
    if (!pair) return;
    const Point low = points_[*pair];
    const Point high = points_[*pair + 1];
    if (!is_closed(low.x, high.x)) {
      closing_ = {low, high};
      close_in();
      if (is_busy()) return;
    }
    const Point nearer = miss(high) < miss(low) ? high : low;
    if (is_near_enough(nearer)) solution_ = {Solution::Status::solved, nearer.x, nearer.y};
    jumps_.push_back(low.x);
  }
}

void Search::widen() {
  const auto ladder = [&](double unit, int from, int to, int step) {
    for (int count = from; count <= to; count += step) {
      want(unit * half_octaves(count));
      want(unit * half_octaves(-count));
    }
  };
  const auto grid = [&](double origin, double step, int from, int to) {
    for (int i = from; i <= to; ++i) want(origin + step * i);
  };
  while (wanted_.empty() && widenings_ < most_widenings) {
    switch (widenings_++) {
      case 0:
        want(start_);
        ladder(scale_, 0, 2, 1);
        break;
      case 1: ladder(scale_, 3, 8, 1); break;
      case 2:
        ladder(scale_, 10, 24, 2);
        want(0);
        break;
      case 3: ladder(-scale_, 0, 16, 1); break;
      case 4:
        if (const double width = options_.high - options_.low; std::isfinite(width)) {
          grid(options_.low, width / 64, 0, 64);
        }
        ladder(scale_, 26, 120, 4);
        ladder(-scale_, 18, 120, 4);
        break;
      // For cells that must be whole, such as an age that is looked up.
      case 5: grid(std::round(start_), 1, -64, 64); break;
      default: grid(0, scale_ / 32, -64, 128);
    }
  }
}

// The target may touch the goal between two points, or pass it just before it turns into an error.
void Search::zoom() {
  ++zooms_;
  const auto divide = [&](std::size_t pair) {
    if (pair >= points_.size() - 1) return;
    const Point low = points_[pair];
    const Point high = points_[pair + 1];
    if (low.y == high.y || is_closed(low.x, high.x)) return;
    for (int i = 1; i < 8; ++i) want(std::lerp(low.x, high.x, i / 8.0));
  };
  if (const std::size_t nearest = best(); !std::isnan(points_[nearest].y)) {
    divide(nearest - 1);
    divide(nearest);
  }
  for (const bool is_low_end : {false, true}) {
    const std::optional<std::size_t> pair = nearest_pair([&](Point low, Point high) {
      return std::isnan(low.y) == is_low_end && std::isnan(high.y) != is_low_end;
    });
    if (pair) divide(*pair);
  }
}

void Search::conclude() {
  using enum Solution::Status;
  const Point nearest = points_[best()];
  if (std::isnan(nearest.y) || is_near_enough(nearest)) {
    solution_ = {std::isnan(nearest.y) ? no_number : solved, nearest.x, nearest.y};
    return;
  }
  const bool is_flat = std::ranges::count(points_, nearest.y, &Point::y) == std::ssize(points_);
  solution_ = {is_flat ? flat : out_of_reach, nearest.x, nearest.y};
  // The target may jump over errors too.
  std::erase_if(points_, [](Point point) { return std::isnan(point.y); });
  if (const auto pair = nearest_pair([&](Point a, Point b) { return straddle(a, b); })) {
    solution_ = {jumps, points_[*pair].x, points_[*pair].y};
  }
}

void Search::want(double x) {
  x = std::clamp(x, options_.low, options_.high) + 0.0;
  const auto place = std::ranges::lower_bound(wanted_, x);
  if ((place == wanted_.end() || *place != x) &&
      !std::ranges::binary_search(points_, x, {}, &Point::x)) {
    wanted_.insert(place, x);
  }
}

bool Search::straddle(Point a, Point b) const {
  return (a.y < goal_ && b.y > goal_) || (a.y > goal_ && b.y < goal_);
}

bool Search::is_closed(double low, double high) const {
  const double size = std::max({std::abs(low), std::abs(high), std::abs(scale_) * 1e-18});
  return high - low <= 4 * std::numeric_limits<double>::epsilon() * size;
}

// A goal of 0 has no size, so the target's is taken from a little way off.
bool Search::is_near_enough(Point point) const {
  const double reach = std::max(std::abs(point.x), std::abs(scale_)) / 16;
  const auto below = std::ranges::upper_bound(points_, point.x - reach, {}, &Point::x);
  const auto above = std::ranges::lower_bound(points_, point.x + reach, {}, &Point::x);
  double size = std::numeric_limits<double>::infinity();
  if (below != points_.begin()) size = miss(below[-1]);
  if (above != points_.end()) size = std::min(size, miss(*above));
  size = std::max(std::abs(goal_), std::isfinite(size) ? size : 0);
  return miss(point) <= std::max(options_.tolerance, rounding_error * size);
}

double Search::miss(Point point) const {
  return std::isnan(point.y) ? std::numeric_limits<double>::infinity() : std::abs(point.y - goal_);
}

std::size_t Search::best() const {
  const auto order = [&](Point point) {
    return std::pair(miss(point), std::abs(point.x - start_));
  };
  return std::ranges::min_element(points_, {}, order) - points_.begin();
}

template <class Test>
std::optional<std::size_t> Search::nearest_pair(Test test) const {
  const auto distance = [&](std::size_t pair) {
    return std::max(points_[pair].x - start_, start_ - points_[pair + 1].x);
  };
  std::optional<std::size_t> nearest;
  for (std::size_t pair = 0; pair + 1 < points_.size(); ++pair) {
    if (!test(points_[pair], points_[pair + 1])) continue;
    if (!nearest || distance(pair) < distance(*nearest)) nearest = pair;
  }
  return nearest;
}

}  // namespace filldown::analysis
