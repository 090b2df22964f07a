#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/calculation.hpp"
#include "support/random_cells.hpp"

namespace filldown::test {
namespace {

constexpr int rows = 150;
constexpr double reordered = 1e-10;

struct Ranges {
  std::string first;
  std::string second;
  // Whether totals keep the order of reading.
  bool is_in_order;
};

// For a group at the top of which is row 3. The data ends before the last windows do.
const std::vector<Ranges> long_shapes = {
    {"A$2:A3", "C$5:C6", true},      {"A$1:B3", "C$1:D3", true},  {"A3:A$170", "C2:C$169", false},
    {"A3:B$152", "C3:D$152", false}, {"A1:A40", "C4:C43", false}, {"A3:B21", "C3:D21", false},
    {"A3:A1000", "C3:C1000", false}, {"A3:AJ3", "B2:AK2", true},
};
const std::vector<Ranges> short_shapes = {{"A2:A6", "C3:C7", true}, {"A3:B4", "$C$3:$D$4", true}};

const std::vector<std::string> exact_totals = {"COUNT", "COUNTA", "MIN", "MAX", "MINA",
                                               "MAXA",  "AND",    "OR",  "XOR"};
const std::vector<std::string> sums = {"SUM", "SUMSQ", "AVERAGE", "AVERAGEA", "PRODUCT"};
const std::vector<std::string> spreads = {"VAR", "STDEV.P", "DEVSQ", "VARPA"};
const std::vector<std::string> fits = {"COVAR", "COVARIANCE.S", "CORREL",
                                       "RSQ",   "SLOPE",        "INTERCEPT"};

Sheet sheet_of(const Mix& mix) {
  Random random(11);
  Sheet sheet;
  for (int column = 0; column < 37; ++column) {
    const int length = column == 1 ? 120 : 160;
    for (int row = 0; const Value value : random_column(random, sheet, length, mix)) {
      sheet.set({0, row++, column}, value);
    }
  }
  return sheet;
}

constexpr Mix no_errors = {.blanks = 200, .texts = 100, .booleans = 50};
constexpr Mix few_errors = {.blanks = 80, .texts = 80, .booleans = 40, .errors = 12};

struct Checker {
  // On the CPU alone, for kernels take long to build.
  void check(const std::string& formula, double tolerance, const char* strategy) const {
    SCOPED_TRACE(formula);
    const Group group = group_of("=" + formula, "AZ3", rows, {.dialect = dialect});
    const Explanation explanation = shared_engine().explain(group, sheet);
    EXPECT_FALSE(explanation.quadratic);
    EXPECT_NE(explanation.plan.find(strategy), std::string::npos) << explanation.plan;
    const Calculated whole = calculate(group, sheet, Backend::cpu);
    EXPECT_EQ(whole.outcome.backend, Backend::cpu);
    EXPECT_TRUE(agree(calculate(group, sheet, Backend::reference), whole, tolerance));

    for (const auto& [first, count] : {std::pair(7, 1), std::pair(37, 60), std::pair(130, 20)}) {
      Group span = group;
      span.first.row += first;
      span.count = count;
      Calculated expected = whole;
      expected.values.assign(whole.values.begin() + first, whole.values.begin() + first + count);
      EXPECT_TRUE(agree(expected, calculate(span, sheet, Backend::cpu))) << "from " << first;
    }
  }

  void check_all(const Ranges& ranges, double moment_tolerance, const char* strategy) const {
    const std::string one = "(" + ranges.first + ")";
    const std::string two = ranges.first + "," + ranges.second + ")";
    const double sum_tolerance = ranges.is_in_order ? 0 : reordered;
    for (const std::string& name : exact_totals) check(name + one, 0, strategy);
    for (const std::string& name : sums) check(name + one, sum_tolerance, strategy);
    for (const std::string& name : spreads) check(name + one, moment_tolerance, strategy);
    for (const std::string& name : fits) check(name + "(" + two, moment_tolerance, strategy);
    check("FORECAST(E3," + two, moment_tolerance, strategy);
    check("STEYX(" + two + "^2", moment_tolerance, strategy);
    check("SUMPRODUCT(" + two, sum_tolerance, strategy);
    check("SUMPRODUCT(" + ranges.second + "," + two, sum_tolerance, strategy);
  }

  Sheet sheet;
  Dialect dialect = {};
};

std::vector<Checker> checkers() {
  return {{sheet_of({})},
          {sheet_of(no_errors)},
          {sheet_of(few_errors)},
          {sheet_of(few_errors), Dialect::open_document()}};
}

TEST(Windows, LongRangesAreScanned) {
  for (const Checker& checker : checkers()) {
    for (const Ranges& ranges : long_shapes) checker.check_all(ranges, reordered, "a scan of");
  }
}

TEST(Windows, ShortRangesGiveTheBitsOfTheBodiesEvenWithOutliers) {
  for (const Checker& checker : {Checker{sheet_of({.outliers = 30})}, Checker{sheet_of(mixed)}}) {
    for (const Ranges& ranges : short_shapes) checker.check_all(ranges, 0, "cell by cell");
  }
}

TEST(Windows, ListsMayMixShapesAndValues) {
  for (const Checker& checker : checkers()) {
    for (const char* name : {"SUM", "COUNT", "AVERAGE", "MAX", "XOR", "STDEV", "VARA"}) {
      for (const char* list : {"(E3,A3:A50,2,$C$1:$C$60,D$1:D3,F3:G3)", "($A$1:$B$40,E3)"}) {
        checker.check(std::string(name) + list, reordered, "a scan of");
      }
    }
  }
}

TEST(Windows, AFixedLineIsFittedOnce) {
  for (const Checker& checker : checkers()) {
    checker.check("FORECAST(E3,$A$1:$A$50,$C$1:$C$50)", 0, "once per call");
  }
}

TEST(Windows, KernelsAgreeWithTheInterpreter) {
  const Sheet sheet = sheet_of(few_errors);
  for (const char* formula :
       {"=AVERAGE(A1:A40)+MAX(C$1:C3,E3)+STDEV(D3:D50)", "=CORREL(A3:A40,C3:C40)+VAR(E3:G3)",
        "=XOR(A3:A40,SUMPRODUCT(C3:C40,D3:D40)>COUNT(E3:E$200))"}) {
    EXPECT_TRUE(back_ends_agree(group_of(formula, "AZ3", rows), sheet, {reordered})) << formula;
  }
}

TEST(Windows, AHugeValueOrAnErrorLeavesWithItsRow) {
  // Long enough for several threads.
  constexpr int length = 40000;
  constexpr int height = 50;
  Sheet sheet;
  sheet.fill("A1", std::vector<double>(length + height, 1e9 + 0.1));
  sheet.set("A100", 1e300);
  sheet.set("A20000", Value::of_error(Error::ref));
  const auto values = [&](const char* formula) {
    return calculate(group_of(formula, "B1", length), sheet, Backend::cpu).values;
  };
  const std::vector<Value> means = values("=AVERAGE(A1:A50)");
  const std::vector<Value> variances = values("=VAR(A1:A50)");
  for (int row = 0; row < length; ++row) {
    if (row >= 100 - height && row < 100) {
      ASSERT_NEAR(means[row].number / 1e300, 1.0 / height, 1e-15);
      ASSERT_EQ(variances[row], Value::of_error(Error::num));
    } else if (row >= 20000 - height && row < 20000) {
      ASSERT_EQ(means[row], Value::of_error(Error::ref));
      ASSERT_EQ(variances[row], Value::of_error(Error::ref));
    } else {
      ASSERT_NEAR(means[row].number, 1e9 + 0.1, 1e-5) << row;
      ASSERT_EQ(variances[row], Value::of_number(0)) << row;
    }
  }
}

// A long column of numbers is measured in several stretches at once, and a short span is not.
TEST(Windows, ShortSpansOfALongSlidingVarianceHaveItsBits) {
  constexpr int length = 70'001;
  Random random(9);
  Sheet sheet;
  sheet.fill("A1", random_column(random, sheet, length + 20, {.outliers = 1}));
  const Group group = group_of("=STDEV(A2:A38)", "B2", length);
  const Calculated whole = calculate(group, sheet, Backend::cpu);
  ASSERT_EQ(whole.outcome.backend, Backend::cpu);
  for (int first = 0; first < length; first += 100) {
    Group span = group;
    span.first.row += first;
    span.count = std::min(100, length - first);
    const std::vector<Value> values = calculate(span, sheet, Backend::cpu).values;
    ASSERT_TRUE(std::equal(values.begin(), values.end(), whole.values.begin() + first)) << first;
  }
}

TEST(Windows, VarianceIsAccurateOnALargeOffset) {
  Checker checker;
  Random random(5);
  for (int row = 0; row < 200; ++row) {
    checker.sheet.set({0, row, 0}, Value::of_number(1e9 + random.between(0, 1)));
  }
  for (const char* formula : {"VAR(A3:A42)", "VAR(A$1:A3)", "VAR(A3:A$200)"}) {
    checker.check(formula, 1e-13, "a scan of moments");
  }
}

}  // namespace
}  // namespace filldown::test
