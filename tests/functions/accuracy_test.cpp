// Holds numeric bodies against the standard library's decimal conversions, and against its long
// double functions, which have 11 more bits.
#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "functions/accuracy.hpp"

namespace filldown::kernel {
#include "financial/annuity.cl"
#include "financial/annuity_rate.cl"
#include "math/error_function.cl"
#include "math/rounding.cl"
}  // namespace filldown::kernel

namespace filldown {
namespace {

TEST_F(Accuracy, ExpIsWithinOneUlp) {
  expect_within(1, kernel::exp_of, expl, [&] { return uniform(-746, 709.78); });
  expect_within(1, kernel::exp_of, expl, [&] { return uniform(-2, 2); });
}

TEST_F(Accuracy, Expm1IsWithinOneUlp) {
  expect_within(1, kernel::expm1_of, expm1l, [&] { return uniform(-60, 60); });
  expect_within(1, kernel::expm1_of, expm1l, [&] { return uniform(-2, 2); });
  expect_within(1, kernel::expm1_of, expm1l, [&] { return uniform(-800, 709.78); });
  expect_within(1, kernel::expm1_of, expm1l, [&] { return any_size(-1074, 0); });
}

TEST_F(Accuracy, LogIsWithinOneUlp) {
  expect_within(1, kernel::log_of, logl, [&] { return any_size(-1074, 1024); });
  expect_within(1, kernel::log_of, logl, [&] { return uniform(0.4, 2.5); });
  expect_within(1, kernel::log_of, logl, [&] { return 1 - any_size(-52, -2); });
}

TEST_F(Accuracy, Log1pIsWithinOneUlp) {
  expect_within(1, kernel::log1p_of, log1pl, [&] { return any_size(-1074, 1024); });
  expect_within(1, kernel::log1p_of, log1pl, [&] { return uniform(-1, 2); });
  expect_within(1, kernel::log1p_of, log1pl, [&] { return -any_size(-70, 0); });
}

TEST_F(Accuracy, PowIsWithinOneUlp) {
  for (int i = 0; i < 4 * samples; ++i) {
    const double x = i % 2 == 0 ? any_size(-1074, 1024) : uniform(0.5, 2);
    const double y = uniform(-740, 709) / std::log(x);
    const double error = ulps(kernel::pow_of(x, y), powl(x, y));
    ASSERT_LT(error, 1) << x << " ^ " << y;
    note(error);
  }
}

TEST_F(Accuracy, RepresentablePowersAreExact) {
  for (int base = 2; base < 2000; ++base) {
    double power = base;
    for (int exponent = 1; power < 0x1p53; ++exponent, power *= base) {
      ASSERT_EQ(kernel::pow_of(base, exponent), power) << base << " ^ " << exponent;
      ASSERT_EQ(kernel::pow_of(base / 1024.0, exponent), std::ldexp(power, -10 * exponent));
    }
    ASSERT_EQ(kernel::pow_of(base * base, 0.5), base);
  }
  for (int exponent = -1074; exponent < 1024; ++exponent) {
    ASSERT_EQ(kernel::pow_of(2, exponent), std::ldexp(1, exponent));
  }
}

TEST_F(Accuracy, ExtremeArgumentsOverflowOrVanish) {
  constexpr double most = std::numeric_limits<double>::max();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(kernel::exp_of(709.79), infinity);
  EXPECT_EQ(kernel::exp_of(most), infinity);
  EXPECT_EQ(kernel::exp_of(-most), 0);
  EXPECT_EQ(kernel::expm1_of(most), infinity);
  EXPECT_EQ(kernel::expm1_of(-most), -1);
  EXPECT_EQ(kernel::pow_of(most, most), infinity);
  EXPECT_EQ(kernel::pow_of(most, -most), 0);
  EXPECT_EQ(kernel::pow_of(1, most), 1);
  EXPECT_EQ(kernel::normal_cdf(-most), 0);
  EXPECT_EQ(kernel::normal_cdf(most), 1);
  EXPECT_EQ(kernel::erfc_of(most), 0);
  EXPECT_EQ(kernel::erfc_of(-most), 2);
}

TEST_F(Accuracy, ErfcIsWithinTenUlps) {
  expect_within(10, kernel::erfc_of, erfcl, [&] { return uniform(-7, 28); });
  expect_within(10, kernel::erfc_of, erfcl, [&] { return uniform(-2, 2); });
}

// Rounding x / sqrt(2) costs this reference up to an ulp of its own in the far tail.
Long long_normal_cdf(Long x) { return erfcl(-x / sqrtl(2)) / 2; }

TEST_F(Accuracy, NormalCdfIsWithinTenUlps) {
  expect_within(10, kernel::normal_cdf, long_normal_cdf, [&] { return uniform(-39, 9); });
  expect_within(10, kernel::normal_cdf, long_normal_cdf, [&] { return uniform(-3, 3); });
}

TEST_F(Accuracy, WideArithmeticKeepsWhatDoublesLose) {
  const kernel::Wide third = kernel::wide_quotient({1, 0}, {3, 0});
  const kernel::Wide ninth = kernel::wide_product(third, third);
  const kernel::Wide rest = kernel::wide_sum(kernel::wide_times(ninth, 9), {-1, 0x1p-80});
  EXPECT_NEAR(kernel::wide_rounded(rest), 0x1p-80, 0x1p-100);
}

std::string fifteen_digits(double x) {
  std::array<char, 32> text = {};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), x, std::chars_format::scientific, 14).ptr};
}

TEST_F(Accuracy, NumbersAreEqualWhenTheirFifteenDigitsAre) {
  for (int i = 0; i < samples; ++i) {
    const double a = any_size(-23, 49);
    const double b = a * (1 + uniform(-4e-15, 4e-15));
    ASSERT_EQ(kernel::same_15_digits(a, b), fifteen_digits(a) == fifteen_digits(b))
        << a << ' ' << b;
  }
}

TEST_F(Accuracy, DecimalHalvesRoundAwayFromZero) {
  for (int i = 0; i < samples; ++i) {
    const int digits = i % 25 - 6;
    const auto decimal = [&](double whole, int more_digits) {
      return std::stod(std::to_string(static_cast<std::int64_t>(whole)) + 'e' +
                       std::to_string(-digits - more_digits));
    };
    const double whole = std::floor(any_size(0, 43));
    const double half = decimal(10 * whole + 5, 1);
    ASSERT_EQ(kernel::round_to_digits(-half, digits).number, -decimal(whole + 1, 0)) << half;
    ASSERT_EQ(kernel::round_to_digits(decimal(100 * whole + 49, 2), digits).number,
              decimal(whole, 0))
        << half;
  }
}

TEST_F(Accuracy, RateInvertsThePayment) {
  for (int i = 0; i < samples; ++i) {
    const double periods = std::floor(any_size(1, 10));
    const double rate =
        i % 5 == 0 ? -uniform(0, 0.9) / std::sqrt(periods) : any_size(-30, 1) / std::sqrt(periods);
    const double type = i % 2;
    // Loans, savings plans, and mixtures of the two.
    const double present = i % 3 == 0 ? 0 : any_size(0, 30);
    const double future = i % 3 == 1 ? 0 : any_size(0, 30);
    const Long growth = powl(1 + Long{rate}, periods);
    const Long interest = expm1l(periods * log1pl(rate));
    const auto payment =
        static_cast<double>(-(present * growth + future) * rate / interest / (1 + rate * type));
    ASSERT_NEAR(kernel::pmt(rate, periods, present, future, type).number / payment, 1, 1e-13);
    // A mixture may have two rates.
    if (present != 0 && future != 0) continue;

    const kernel::Result found = kernel::annuity_rate(periods, payment, present, future, type, 0.1);
    ASSERT_EQ(found.error, kernel::OK) << periods << ' ' << rate << ' ' << present << ' ' << type;
    ASSERT_NEAR(found.number, rate, 1e-13 * std::fabs(rate) + 1e-14)
        << periods << ' ' << present << ' ' << type;
  }
}

}  // namespace
}  // namespace filldown
