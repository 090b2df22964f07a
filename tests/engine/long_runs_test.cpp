// What the interpreter does only for long columns, against the general evaluator.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/calculation.hpp"

namespace filldown::test {
namespace {

::testing::AssertionResult matches_evaluator(const Group& group, const Sheet& sheet) {
  const Calculated planned = calculate(group, sheet, Backend::cpu);
  EXPECT_EQ(planned.outcome.backend, Backend::cpu);
  return agree(calculate(group, sheet, Backend::reference), planned);
}

TEST(LongRuns, OfFewTextsGiveTheResultsOfEachRow) {
  constexpr int rows = 3'000;
  Sheet sheet;
  const std::vector<Value> words = {sheet.intern("ash"), sheet.intern("ASH"), sheet.intern("12"),
                                    sheet.intern("e*"),  sheet.intern(""),    Value{}};
  std::mt19937 random(1);
  for (int row = 0; row < rows; ++row) {
    sheet.set({0, row, 0}, words[random() % words.size()]);
    sheet.set({0, row, 1}, Value::of_number(row % 7));
  }
  // These blocks cannot use a memo.
  sheet.set("A700", 12);
  sheet.set("A1500", Value::of_error(Error::ref));
  sheet.fill("E1", {sheet.intern("elm"), words[0], words[2]});
  sheet.fill("F1", {Value::of_number(1), sheet.intern("two"), Value::of_boolean(true)});
  for (const char* formula : {"=UPPER(LEFT(A1,2))&\"-\"&B1", "=VLOOKUP(A1,$E$1:$F$3,2,FALSE)",
                              "=IFERROR(A1*2,LEN(A1))+B1", "=IF(A1=\"ash\",A1&A1,B1)", "=A1=A2",
                              "=IFERROR(MATCH(A1,E1:E3,0),0)", "=A1"}) {
    EXPECT_TRUE(matches_evaluator(group_of(formula, "C1", rows), sheet)) << formula;
  }
}

TEST(LongRuns, ThatOutgrowTheCachesStoreEveryRow) {
  constexpr int rows = 600'003;
  Sheet sheet;
  std::vector<double> numbers(rows);
  for (int row = 0; row < rows; ++row) numbers[row] = row % 1'001;
  sheet.fill("A1", numbers);
  sheet.fill("B1", numbers);
  const Calculated result = calculate(group_of("=(A1+1)/B1", "C1", rows), sheet, Backend::cpu);
  int wrong = 0;
  for (int row = 0; row < rows; ++row) {
    const double x = numbers[row];
    wrong += result.values[row] !=
             (x == 0 ? Value::of_error(Error::div0) : Value::of_number((x + 1) / x));
  }
  EXPECT_EQ(wrong, 0);
}

TEST(LongRuns, OfWholeKeysAreTotalledWithTheirStrays) {
  constexpr int rows = 1'200;
  Sheet sheet;
  std::mt19937 random(2);
  for (int row = 0; row < rows; ++row) {
    sheet.set({0, row, 0}, Value::of_number(static_cast<int>(random() % 40) - 5));
    sheet.set({0, row, 1}, Value::of_number(static_cast<int>(random() % 6)));
    sheet.set({0, row, 2}, Value::of_number(row * 0.1));
  }
  const Value strays[] = {Value::of_number(1e-20), Value::of_number(900), Value::of_number(-0.0),
                          sheet.intern("7"),       sheet.intern("x"),     Value{},
                          Value::of_boolean(true), Value::of_number(2.5)};
  for (int row = 1; const Value stray : strays)
    sheet.set({0, std::exchange(row, row + 7), 0}, stray);
  for (const char* formula :
       {"=SUMIFS($C:$C,$A:$A,A1,$B:$B,B1)", "=COUNTIF($A:$A,A1)", "=COUNTIF($A:$A,B1*9)",
        "=MAXIFS($C:$C,$A:$A,A2,$B:$B,B1,$B:$B,B3)"}) {
    EXPECT_TRUE(back_ends_agree(group_of(formula, "D1", rows), sheet)) << formula;
  }
}

TEST(LongRuns, WriteWholeNumbersOfEveryLength) {
  std::vector<double> numbers;
  for (double x = 0; x < 1e10; x = std::floor(x * 1.003) + 1)
    numbers.insert(numbers.end(), {x, -x});
  Sheet sheet;
  sheet.fill("A1", numbers);
  const Calculated result =
      calculate(group_of("=A1&\"\"", "B1", static_cast<int>(numbers.size())), sheet, Backend::cpu);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    ASSERT_EQ(result.texts[row], std::to_string(static_cast<std::int64_t>(numbers[row])));
  }
}

TEST(LongRuns, RoundWhatIsJustShortOfAHalfAsTheKernelDoes) {
  std::vector<double> numbers;
  for (double whole = 0; whole < 1e16; whole = std::floor(whole * 1.3) + 1) {
    double x = whole + 0.5;
    for (int ulps = 0; ulps < 60; ++ulps, x = std::nextafter(x, 0.0)) {
      numbers.insert(numbers.end(), {x, -x / 100});
    }
  }
  Sheet sheet;
  sheet.fill("A1", numbers);
  const int rows = static_cast<int>(numbers.size());
  for (const char* formula : {"=ROUND(A1,0)", "=ROUND(A1,2)"}) {
    EXPECT_TRUE(back_ends_agree(group_of(formula, "B1", rows), sheet)) << formula;
  }
}

TEST(LongRuns, CompareAndRecurAtTheEdgeOfTolerance) {
  constexpr int rows = 2'000;
  Sheet sheet;
  std::mt19937 random(3);
  for (int row = 0; row < rows; ++row) {
    const double x = std::ldexp(1.0 + random() % 1'000, static_cast<int>(random() % 80) - 60);
    sheet.set({0, row, 0}, Value::of_number(x));
    sheet.set({0, row, 1}, Value::of_number(x * (1 + std::ldexp(row % 3 - 1, -40 - row % 14))));
  }
  for (const Dialect& dialect : {Dialect::excel(), Dialect::open_document()}) {
    for (const char* formula :
         {"=(A2<B2)+2*(A2=B2)+4*(A2>=B2)", "=ROUND(B2,MOD(ROW(),11)-1.5*(A2<1))"}) {
      EXPECT_TRUE(back_ends_agree(group_of(formula, "C2", rows, {dialect}), sheet)) << formula;
    }
    for (const char* formula :
         {"=C1*0+A2-B2", "=IF(C1*0+A2>B2,1,IF(A2+C1*0=B2,2,3))", "=C1*0.5+A2"}) {
      EXPECT_TRUE(matches_evaluator(group_of(formula, "C2", rows - 1, {dialect}), sheet))
          << formula;
    }
  }
}

}  // namespace
}  // namespace filldown::test
