#include "filldown/limits.hpp"

#include <gtest/gtest.h>

#include "support/calculation.hpp"

namespace filldown::test {
namespace {

constexpr Value past_limit = Value::of_error(Error::num);

Value result_of(std::string_view formula, const Limits& limits = {}) {
  return calculate(group_of(formula, "C1", 1, {.limits = limits}), Sheet(), Backend::cpu).values[0];
}

TEST(Limits, OnFormulasAreTheHostsToChange) {
  const Diagnostic too_long = parse("=1+2+3", {.limits = {.formula_bytes = 5}}).diagnostic();
  EXPECT_EQ(too_long.cause, Diagnostic::Cause::limit);
  EXPECT_EQ(too_long.message, "the formula is longer than 5 bytes");

  const Tokens tokens = *parse("=1+2+3");
  const auto refusal = [&](const Limits& limits) {
    return shared_engine().compile(tokens, {.limits = limits}).diagnostic().message;
  };
  EXPECT_EQ(refusal({.tokens = 4}), "the formula and its names have more than 4 tokens");
  EXPECT_EQ(refusal({.nesting = 2}), "the formula is more than 2 operations deep");
  EXPECT_EQ(result_of("=1+2+3", {.tokens = 5, .nesting = 3}), Value::of_number(6));
}

TEST(Limits, OnACalculationGiveAnError) {
  const char* const hundred = "=SUM(MAKEARRAY(10,10,LAMBDA(r,c,1)))";
  EXPECT_EQ(result_of(hundred, {.lambda_calls = 100, .array_cells = 100}), Value::of_number(100));
  EXPECT_EQ(result_of(hundred, {.lambda_calls = 99}), past_limit);
  EXPECT_EQ(result_of(hundred, {.array_cells = 99}), past_limit);
  EXPECT_EQ(result_of("=SUMPRODUCT(SEQUENCE(10)*SEQUENCE(1,10))", {.array_cells = 99}), past_limit);

  const char* const recursion = "=LET(f,LAMBDA(g,n,IF(n=0,0,1+g(g,n-1))),f(f,100))";
  EXPECT_EQ(result_of(recursion), Value::of_number(100));
  EXPECT_EQ(result_of(recursion, {.nesting = 50}), past_limit);
}

TEST(Limits, StopVariablesThatDoubleTheWork) {
  const auto doubling = [](int levels) {
    std::string formula = "=LAMBDA(x,LET(f_0,LAMBDA(7)";
    for (int i = 0; i < levels; ++i) {
      const std::string last = "f_" + std::to_string(i);
      formula += ",f_" + std::to_string(i + 1) + ",IF(ISOMITTED(" + last + "),0," + last + ")";
    }
    return formula + ",f_" + std::to_string(levels) + "()))(1)";
  };
  EXPECT_EQ(result_of(doubling(3), {.lambda_calls = 1'000}), Value::of_number(7));
  EXPECT_EQ(result_of(doubling(60), {.lambda_calls = 1'000}), past_limit);
}

TEST(Limits, AllowAFlatChainOfThousandsOfTerms) {
  std::string formula = "=A1";
  for (int i = 1; i < 2'700; ++i) formula += "+A1";
  Sheet sheet;
  sheet.fill("A1", std::vector(100, 2.0));
  for (const Backend backend : {Backend::reference, Backend::cpu}) {
    const Calculated result = calculate(group_of(formula, "C1", 100), sheet, backend);
    EXPECT_EQ(result.outcome.backend, backend);
    EXPECT_EQ(result.values.back(), Value::of_number(5'400));
  }
}

}  // namespace
}  // namespace filldown::test
