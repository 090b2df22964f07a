// Holds the circular and hyperbolic functions, and logarithms to other bases, against long double.
#include "functions/accuracy.hpp"

namespace filldown::kernel {
#include "math/arithmetic.cl"
#include "math/bessel.cl"
#include "math/hyperbolic.cl"
#include "math/multiples.cl"
}  // namespace filldown::kernel

namespace filldown {
namespace {

// Any body of one number as a function of a double. An error is NaN, which fails every bound.
template <auto Body, int Dialect = 0>
double result_of(double x) {
  const auto result = [x] {
    if constexpr (std::is_invocable_v<decltype(Body), double>) {
      return Body(x);
    } else {
      return Body({Dialect, nullptr}, x);
    }
  }();
  if constexpr (std::is_same_v<decltype(result), const double>) {
    return result;
  } else {
    return result.error == kernel::OK ? result.number : std::nan("");
  }
}

template <Long (*Exact)(Long)>
Long reciprocal(Long x) {
  return 1 / Exact(x);
}

class Elementary : public Accuracy {
 protected:
  double signed_size(int low, int high) {
    return std::copysign(any_size(low, high), uniform(-1, 1));
  }

  template <auto Body>
  void expect_circular(Long (*exact)(Long)) {
    expect_within(1, result_of<Body>, exact, [&] { return uniform(-7, 7); });
    expect_within(1, result_of<Body>, exact, [&] { return signed_size(-1000, 27); });
    // The doubles next to zeros and poles.
    expect_within(1, result_of<Body>, exact,
                  [&] { return static_cast<double>(std::floor(any_size(0, 26)) * acosl(0)); });
    expect_within(1, result_of<Body, kernel::OPEN_FORMULA>, exact,
                  [&] { return signed_size(-3, 64); });
  }

  template <auto Body>
  void expect_hyperbolic(Long (*exact)(Long)) {
    expect_within(1, result_of<Body>, exact, [&] { return uniform(-3, 3); });
    expect_within(1, result_of<Body>, exact, [&] { return uniform(-710.4, 710.4); });
    expect_within(1, result_of<Body>, exact, [&] { return signed_size(-70, 6); });
  }

  template <auto Body>
  void expect_on_unit_interval(Long (*exact)(Long)) {
    expect_within(1, result_of<Body>, exact, [&] { return uniform(-1, 1); });
    expect_within(1, result_of<Body>, exact, [&] { return 1 - any_size(-53, 0); });
    expect_within(1, result_of<Body>, exact, [&] { return signed_size(-70, 0); });
  }

  template <auto Body>
  void expect_on_whole_line(Long (*exact)(Long)) {
    expect_within(1, result_of<Body>, exact, [&] { return uniform(-4, 4); });
    expect_within(1, result_of<Body>, exact, [&] { return signed_size(-60, 60); });
    expect_within(1, result_of<Body>, exact, [&] { return signed_size(-1022, 1024); });
  }

  template <auto Body>
  void expect_above_one(Long (*exact)(Long)) {
    expect_within(1, result_of<Body>, exact, [&] { return 1 + any_size(-52, 60); });
    expect_within(1, result_of<Body>, exact, [&] { return any_size(0, 1024); });
  }
};

TEST_F(Elementary, SineAndCosineAreWithinOneUlp) {
  expect_circular<kernel::sine_of>(sinl);
  expect_circular<kernel::cosine_of>(cosl);
}

TEST_F(Elementary, TheirQuotientsAreWithinOneUlp) {
  expect_circular<kernel::tangent_of>(tanl);
  expect_circular<kernel::cotangent_of>(reciprocal<tanl>);
  expect_circular<kernel::secant_of>(reciprocal<cosl>);
  expect_circular<kernel::cosecant_of>(reciprocal<sinl>);
}

TEST_F(Elementary, InverseCircularFunctionsAreWithinOneUlp) {
  expect_on_unit_interval<kernel::arcsine_of>(asinl);
  expect_on_unit_interval<kernel::arccosine_of>(acosl);
  expect_on_whole_line<kernel::arctangent_of>(atanl);
  expect_on_whole_line<kernel::arccotangent_of>([](Long x) { return atan2l(1, x); });
  for (int i = 0; i < samples; ++i) {
    const double x = signed_size(-1074, 1021);
    const double y = i % 2 == 0 ? signed_size(-1074, 1024) : x * uniform(-8, 8);
    const double error = ulps(kernel::polar_angle({}, x, y).number, atan2l(y + 0.0, x));
    ASSERT_LT(error, 1) << x << ", " << y;
    note(error);
  }
}

TEST_F(Elementary, HyperbolicFunctionsAreWithinOneUlp) {
  expect_hyperbolic<kernel::sinh_of>(sinhl);
  expect_hyperbolic<kernel::cosh_of>(coshl);
  expect_hyperbolic<kernel::tanh_of>(tanhl);
  expect_hyperbolic<kernel::coth_of>(reciprocal<tanhl>);
  expect_hyperbolic<kernel::sech_of>(reciprocal<coshl>);
  expect_hyperbolic<kernel::csch_of>(reciprocal<sinhl>);
}

TEST_F(Elementary, InverseHyperbolicFunctionsAreWithinOneUlp) {
  expect_on_whole_line<kernel::asinh_of>(asinhl);
  expect_above_one<kernel::acosh_of>(acoshl);
  expect_on_unit_interval<kernel::atanh_of>(atanhl);
  expect_above_one<kernel::acoth_of>([](Long x) { return log1pl(2 / (x - 1)) / 2; });
}

TEST_F(Elementary, LogarithmsToOtherBasesAreWithinOneUlp) {
  expect_above_one<kernel::common_log>(log10l);
  for (int i = 0; i < samples; ++i) {
    const double x = i % 2 == 0 ? any_size(-1074, 1024) : uniform(0.5, 2);
    const double base = any_size(-10, 10);
    const double error = ulps(kernel::log_to_base(x, base).number, logl(x) / logl(base));
    ASSERT_LT(error, 1) << x << ", " << base;
    note(error);
  }
}

TEST_F(Elementary, TheLogarithmOfAPowerIsItsExponent) {
  for (int exponent = -307; exponent <= 308; ++exponent) {
    const double power = std::stod("1e" + std::to_string(exponent));
    ASSERT_EQ(kernel::common_log(power).number, exponent);
    ASSERT_EQ(kernel::log_to_base(power, 10).number, exponent);
  }
  for (int base = 2; base < 2000; ++base) {
    double power = base;
    for (int exponent = 1; power < 0x1p53; ++exponent, power *= base) {
      ASSERT_EQ(kernel::log_to_base(power, base).number, exponent) << base;
    }
  }
}

TEST_F(Elementary, BesselFunctionsHaveFourteenDigits) {
  for (int i = 0; i < 3000; ++i) {
    const double x = std::pow(10, uniform(-3, 2.8));
    const double n = std::floor(any_size(-2, 6) * 100 / 64);
    const Long waves = x > std::max(n, 0.5) ? std::sqrt(0.6L / x) : 0;
    const auto expect_near = [&](kernel::Result got, Long exact, Long least_scale) {
      if (std::fabs(exact) < 1e-300 || std::fabs(exact) > 1e300) return;
      EXPECT_LT(std::fabs(got.number - exact) / std::max(std::fabs(exact), least_scale), 1e-14)
          << x << ", " << n;
    };
    expect_near(kernel::bessel_j(x, n), std::cyl_bessel_jl(n, x), waves);
    expect_near(kernel::bessel_y(x, n), std::cyl_neumannl(n, x), waves);
    expect_near(kernel::bessel_i(x, n), std::cyl_bessel_il(n, x), 0);
    expect_near(kernel::bessel_k({}, x, n), std::cyl_bessel_kl(n, x), 0);
  }
}

TEST_F(Elementary, DirectedRoundingKeepsADecimalThatHasNoMoreDigits) {
  for (int i = 0; i < samples; ++i) {
    const int digits = i % 25 - 6;
    const auto whole = static_cast<std::int64_t>(any_size(0, 46));
    const auto decimal = [](std::int64_t significand, int places) {
      return std::stod(std::to_string(significand) + 'e' + std::to_string(-places));
    };
    const double exact = decimal(whole, digits);
    ASSERT_EQ(kernel::round_away(exact, digits).number, exact);
    ASSERT_EQ(kernel::round_toward_zero(exact, digits).number, exact);
    ASSERT_EQ(kernel::round_away(decimal(10 * whole + 1, digits + 1), digits).number,
              decimal(whole + 1, digits));
    ASSERT_EQ(kernel::round_toward_zero(decimal(10 * whole + 9, digits + 1), digits).number, exact);
  }
}

}  // namespace
}  // namespace filldown
