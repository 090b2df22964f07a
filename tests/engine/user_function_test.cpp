#include "filldown/user_function.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <stdexcept>

#include "support/calculation.hpp"

namespace filldown::test {
namespace {

using Parameter = UserFunction::Parameter;

constexpr int rows = 600;

UserFunction hypotenuse(std::string opencl = R"(
FN double squared(double x) { return x * x; }
FN Result MY_HYPOT(double a, double b) { return unless(a < 0, NUM, sqrt(squared(a) + squared(b))); }
)") {
  const auto callback = [](const UserCall& call) {
    const double a = call.number(0);
    const double b = call.number(1);
    return a < 0 ? Value::of_error(Error::num) : Value::of_number(std::sqrt(a * a + b * b));
  };
  return {"my.hypot", {Parameter::number, Parameter::number}, callback, std::move(opencl)};
}

class UserFunctions : public ::testing::Test {
 protected:
  UserFunctions() {
    for (int row = 0; row < rows; ++row) sheet.set({0, row, 0}, Value::of_number(row - 1));
    sheet.set("A3", Value::of_error(Error::div0));
    sheet.set("A4", sheet.intern("3"));
  }

  Group group(std::string_view text, int count = rows) const {
    return {*engine.compile(*parse(text, {at("C1")}), {.cell = at("C1")}), at("C1"), count};
  }
  Calculated run(std::string_view text, Backend backend = Backend::cpu, int count = rows) {
    return calculate(group(text, count), sheet, backend, engine);
  }

  Engine engine;
  Sheet sheet;
};

TEST_F(UserFunctions, RunInKernelsWithTheBitsOfTheirCallbacks) {
  ASSERT_FALSE(engine.define(hypotenuse())->opencl_problem);
  const Calculated on_device = run("=1+My.Hypot(A1,4)", Backend::opencl);
  EXPECT_EQ(on_device.outcome.backend, Backend::opencl) << on_device.outcome.build_log;
  EXPECT_EQ(on_device.values[0], Value::of_error(Error::num));
  EXPECT_EQ(on_device.values[2], Value::of_error(Error::div0));
  EXPECT_EQ(on_device.values[3], Value::of_number(6));
  EXPECT_TRUE(agree(run("=1+MY.HYPOT(A1,4)", Backend::cpu), on_device));
  EXPECT_TRUE(agree(run("=1+MY.HYPOT(A1,4)", Backend::reference), on_device));
}

TEST_F(UserFunctions, MayCallEachOtherAndReadRanges) {
  ASSERT_TRUE(engine.define(hypotenuse()));
  const auto last = [](const UserCall& call) {
    const double x = call.value(0, call.rows(0) - 1, call.columns(0) - 1).number;
    return x < 0 ? Value::of_error(Error::num) : Value::of_number(std::sqrt(x * x + 1));
  };
  const char* const source = R"(
FN Result LAST(Range cells) {
  return MY_HYPOT(cell(cells, cells.rows - 1, cells.columns - 1).number, 1);
})";
  ASSERT_FALSE(engine.define({"LAST", {Parameter::range}, last, source})->opencl_problem);
  const char* const formula = "=LAST(A5:A40)+MY.HYPOT(A6,1)";
  const Calculated on_device = run(formula, Backend::opencl);
  EXPECT_EQ(on_device.outcome.backend, Backend::opencl) << on_device.outcome.build_log;
  EXPECT_EQ(on_device.values[0].number, std::sqrt(38 * 38 + 1) + std::sqrt(17));
  EXPECT_TRUE(agree(run(formula), on_device));
}

TEST_F(UserFunctions, FallBackToTheCallbackWhenTheSourceDoesNotLink) {
  const std::pair<const char*, const char*> faults[] = {
      {"FN Result MY_HYPOT(double a, double b) { return absent(a); }", "nothing defines absent"},
      {"FN Result MY_HYPOT(double a, double b) { return MY_HYPOT(b, a); }", "recursion"},
      {"FN Result MY_HYPOT(double a, double b) { return number(a);", "never ends"},
      {"FN Result number(double a) { return error(NA); }", "number is defined in"},
      {"FN Result other(double a) { return error(NA); }", "nothing defines MY_HYPOT"},
  };
  for (const auto& [source, words] : faults) {
    engine = Engine();
    const std::optional<Diagnostic> problem = engine.define(hypotenuse(source))->opencl_problem;
    ASSERT_TRUE(problem) << source;
    EXPECT_NE(problem->message.find(words), std::string::npos) << problem->message;
    EXPECT_EQ(run("=MY.HYPOT(A1,4)", Backend::opencl).values[3], Value::of_number(5));
    EXPECT_EQ(engine.explain(group("=MY.HYPOT(A1,4)"), sheet).source.find("MY_HYPOT"),
              std::string::npos);
  }
}

TEST_F(UserFunctions, FallBackWithTheLogWhenTheDriverRejectsTheSource) {
  ASSERT_TRUE(engine.define(hypotenuse("FN Result MY_HYPOT(double a, double b) { return a + ; }")));
  const Calculated result = run("=MY.HYPOT(A1,4)", Backend::opencl);
  EXPECT_EQ(result.outcome.backend_reason, BackendReason::fallback);
  EXPECT_NE(result.outcome.build_log.find("expected expression"), std::string::npos);
  EXPECT_EQ(result.values[3], Value::of_number(5));
}

TEST_F(UserFunctions, TakeAndGiveTextBesideKernels) {
  const auto quoted = [](const UserCall& call) {
    return call.make_text("<" + std::string(call.text(call.value(0))) + ">");
  };
  ASSERT_TRUE(engine.define({"QUOTED", {Parameter::text}, quoted}));
  EXPECT_EQ(run("=QUOTED(A1*2)").texts[9], "<16>");
  const Calculated lengths = run("=LEN(QUOTED(A1))*A1", Backend::opencl);
  EXPECT_EQ(lengths.outcome.backend, Backend::opencl);
  EXPECT_EQ(lengths.values[11], Value::of_number(40));
}

TEST_F(UserFunctions, HideBuiltInFunctionsAndMapOverArrays) {
  const auto tenfold = [](const UserCall& call) { return Value::of_number(10 * call.number(0)); };
  ASSERT_TRUE(engine.define({"SUM", {Parameter::number}, tenfold}));
  EXPECT_EQ(run("=SUM(A1)").values[5], Value::of_number(40));
  EXPECT_EQ(run("=SUMPRODUCT(SUM({1,2,3}))").values[0], Value::of_number(60));
}

TEST_F(UserFunctions, ThatAreVolatileAreCalledForEachCellEachTime) {
  std::atomic<int> calls = 0;
  const auto tick = [&](const UserCall&) { return Value::of_number(++calls); };
  ASSERT_TRUE(engine.define({.name = "TICK", .callback = tick, .is_volatile = true}));
  EXPECT_TRUE(engine.compile(*parse("=TICK()"))->is_volatile());
  run("=TICK()+TICK()");
  EXPECT_EQ(calls, 2 * rows);
}

TEST_F(UserFunctions, GiveErrorsForResultsThatNoCellCanHold) {
  const auto odd = [](const UserCall& call) {
    return call.number(0) > 5 ? Value::of_number(NAN) : Value{99, Tag::error};
  };
  ASSERT_TRUE(engine.define({"ODDITY", {Parameter::number}, odd}));
  const Calculated result = run("=ODDITY(A1)");
  EXPECT_EQ(result.values[1], Value::of_error(Error::value));
  EXPECT_EQ(result.values[9], Value::of_error(Error::num));
}

TEST_F(UserFunctions, PassExceptionsToTheCaller) {
  const auto fail = [](const UserCall& call) {
    return call.number(0) == 500 ? throw std::domain_error("500") : call.value(0);
  };
  ASSERT_TRUE(engine.define({"FAIL", {Parameter::number}, fail}));
  EXPECT_THROW(run("=FAIL(A1)"), std::domain_error);
  EXPECT_EQ(run("=FAIL(A1)", Backend::cpu, 100).values[9], Value::of_number(8));
}

TEST_F(UserFunctions, OutliveTheirEngineInFormulas) {
  ASSERT_TRUE(engine.define(hypotenuse()));
  const Group kept = group("=MY.HYPOT(A1,4)");
  engine = Engine();
  const Calculated result = calculate(kept, sheet, Backend::opencl, engine);
  EXPECT_EQ(result.outcome.backend, Backend::opencl);
  EXPECT_EQ(result.values[3], Value::of_number(5));
  EXPECT_NE(engine.explain(kept, sheet).source.find("MY_HYPOT("), std::string::npos);
}

TEST_F(UserFunctions, AreRefusedWhenMalformed) {
  const auto zero = [](const UserCall&) { return Value::of_number(0); };
  EXPECT_FALSE(engine.define({"two words", {}, zero}));
  EXPECT_FALSE(engine.define({"Let", {}, zero}));
  EXPECT_FALSE(engine.define({"IDLE"}));
  EXPECT_EQ(engine.define({"WIDE", std::vector(11, Parameter::value), zero}).diagnostic().cause,
            Diagnostic::Cause::limit);
  EXPECT_TRUE(engine.define({"ZERO", {}, zero}));
  EXPECT_FALSE(engine.define({"zero", {}, zero}));
  EXPECT_EQ(engine.compile(*parse("=ZERO(1)")).diagnostic().cause,
            Diagnostic::Cause::argument_count);
}

}  // namespace
}  // namespace filldown::test
