// Measures the error of a body against long double, which has 11 more bits.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "base/kernel.hpp"

namespace filldown {

using Long = long double;
static_assert(std::numeric_limits<Long>::digits >= 64);

inline constexpr int samples = 50'000;

inline double ulps(double got, Long exact) {
  const int exponent = std::max(std::ilogb(exact), -1022);
  return static_cast<double>(std::fabs(got - exact) / std::ldexp(Long{1}, exponent - 52));
}

class Accuracy : public testing::Test {
 protected:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  // Spread evenly over the binades from 2^low to 2^high.
  double any_size(int low, int high) {
    return std::ldexp(uniform(1, 2), std::uniform_int_distribution(low, high - 1)(random_));
  }

  // The worst case goes into the test's XML report.
  void expect_within(double limit, double (*ours)(double), Long (*exact)(Long),
                     const std::function<double()>& draw) {
    for (int i = 0; i < samples; ++i) {
      const double x = draw();
      const double error = ulps(ours(x), exact(x));
      ASSERT_LT(error, limit) << "at " << x;
      note(error);
    }
  }

  void note(double error) { worst_ = std::max(worst_, error); }
  void TearDown() override { RecordProperty("worst_ulps", std::to_string(worst_)); }

 private:
  std::mt19937_64 random_{1};
  double worst_ = 0;
};

}  // namespace filldown
