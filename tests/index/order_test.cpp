#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "index/sort.hpp"
#include "support/calculation.hpp"
#include "support/random_cells.hpp"

namespace filldown::test {
namespace {

// Each stresses another part of a radix method.
std::vector<std::vector<double>> distributions(int count) {
  Random random(7);
  std::vector<std::vector<double>> columns(6);
  for (int i = 0; i < count; ++i) {
    columns[0].push_back(random.between(-1, 1));
    columns[1].push_back(std::trunc(random.between(-9, 9)));
    columns[2].push_back(std::ldexp(random.between(-1, 1), random.below(2000) - 1000));
    columns[3].push_back(i == 5 ? -1e300 : 1e9 + random.below(count) * 0x1p-23);
    columns[4].push_back(count - i);
    columns[5].push_back(2.5);
  }
  return columns;
}

TEST(Sort, IsStableAtEverySize) {
  ThreadPool threads(3);
  BufferPool buffers;
  for (const int count : {0, 1, 16, 17, 3000, 100'000}) {
    for (std::vector<double>& keys : distributions(count)) {
      std::vector<std::uint32_t> expected(count);
      std::iota(expected.begin(), expected.end(), 0);
      std::stable_sort(expected.begin(), expected.end(),
                       [at = keys.data()](auto a, auto b) { return at[a] < at[b]; });
      const index::SortedPairs pairs = index::sort_pairs(keys, nullptr, threads, buffers);
      EXPECT_TRUE(std::equal(expected.begin(), expected.end(), pairs.payloads.get())) << count;
      for (int i = 0; i < count; ++i) ASSERT_EQ(pairs.keys[i], keys[expected[i]]);
      index::sort_numbers(keys, keys.data(), threads, buffers);
      EXPECT_TRUE(std::equal(keys.begin(), keys.end(), pairs.keys.get())) << count;
    }
  }
}

constexpr int rows = 300;

// A and B are without errors, C has a few, D is a count and E a share; F is numbers alone.
Sheet random_sheet() {
  Random random(11);
  Sheet sheet;
  const Mix harmless = {.blanks = 80, .texts = 80, .booleans = 40, .outliers = 30};
  sheet.fill("A1", random_column(random, sheet, rows - 20, harmless));
  sheet.fill("B1", random_column(random, sheet, rows - 50, harmless));
  sheet.fill("C1", random_column(random, sheet, rows, mixed));
  sheet.fill("F1", random_column(random, sheet, rows));
  for (int row = 0; row < rows; ++row) {
    sheet.set({0, row, 3}, Value::of_number(random.below(90) / 2.0));
    sheet.set({0, row, 4}, Value::of_number(random.below(43) / 40.0));
  }
  return sheet;
}

// # stands for the range.
const std::vector<std::string> calls = {"SMALL(#,D1)",
                                        "LARGE(#,C1)",
                                        "PERCENTILE(#,E1)",
                                        "PERCENTILE.EXC(#,E1)",
                                        "QUARTILE(#,E1*5)",
                                        "QUARTILE.EXC(#,D1)",
                                        "RANK(A1,#)",
                                        "RANK(F1,#,C1)",
                                        "RANK.AVG(C1,#,1)",
                                        "PERCENTRANK(#,A1)",
                                        "PERCENTRANK.EXC(#,F1,D1)"};

std::string with_range(std::string call, const std::string& range) {
  return "=" + call.replace(call.find('#'), 1, range);
}

void expect_planned(const Group& group, const Sheet& sheet, const std::string& strategy) {
  const Explanation explanation = shared_engine().explain(group, sheet);
  EXPECT_NE(explanation.plan.find(strategy), std::string::npos) << explanation.plan;
  EXPECT_FALSE(explanation.quadratic);
}

void expect_strategy(const std::string& formula, const Sheet& sheet, const std::string& strategy) {
  SCOPED_TRACE(formula);
  for (const Dialect& dialect : {Dialect::excel(), Dialect::open_document()}) {
    const Group group = group_of(formula, "Z1", rows, {.dialect = dialect});
    expect_planned(group, sheet, strategy);
    EXPECT_TRUE(
        agree(calculate(group, sheet, Backend::reference), calculate(group, sheet, Backend::cpu)));
  }
}

TEST(OrderStatistics, FixedRangesProbeASortedIndex) {
  const Sheet sheet = random_sheet();
  for (const char* range :
       {"$A$1:$B$400", "$F$3:$F$290", "A:A", "$B$1:$C$99", "$F$1:$F$2", "$H$1:$H$50"}) {
    for (const std::string& call : calls)
      expect_strategy(with_range(call, range), sheet, "sorted index");
  }
}

TEST(OrderStatistics, MovingRangesAreSwept) {
  const Sheet sheet = random_sheet();
  for (const char* range : {"A$1:B1", "A1:A$400", "F1:F7", "A1:C20", "C$9:C9", "H1:H50"}) {
    for (const std::string& call : calls) expect_strategy(with_range(call, range), sheet, "moving");
    expect_strategy(with_range("MEDIAN(#)", range), sheet, "moving");
    expect_strategy(with_range("MEDIAN(C1,#,$F$1:$F$9,5)", range), sheet, "moving");
  }
}

TEST(OrderStatistics, BackEndsAndSpansAgree) {
  const Sheet sheet = random_sheet();
  for (const char* formula : {"=RANK.AVG(A1,$A$1:$B$400)+PERCENTRANK(A:A,A1)+PERCENTILE(F:F,E1)",
                              "=MEDIAN(A1:C20)+RANK(F1,F$1:F1)", "=MEDIAN(A1:F1)+RANK(F1,A1:F2)"}) {
    EXPECT_TRUE(
        back_ends_agree(group_of(formula, "Z1", rows), sheet, {.final_step = Backend::automatic}))
        << formula;
  }
  EXPECT_TRUE(back_ends_agree(group_of("=RANK(F1,F:F)", "Z1", rows), sheet));
}

// Long enough for several tiles, tasks and levels. The general evaluator checks a sample.
TEST(OrderStatistics, LongColumnsOfAnyDistributionAgreeWithThePlainBodies) {
  constexpr int count = 70'000;
  for (const std::vector<double>& column : distributions(count)) {
    Sheet sheet;
    sheet.fill("A1", column);
    for (const char* formula :
         {"=RANK.AVG(A1,A:A)", "=PERCENTRANK(A:A,A1*0.999,9)", "=SMALL(A:A,ROW())",
          "=MEDIAN(A$1:A1)", "=RANK(A1,A1:A$70000)", "=PERCENTILE(A1:A999,0.3)"}) {
      const Group group = group_of(formula, "Z1", count);
      const Calculated all = calculate(group, sheet, Backend::cpu);
      for (int row = 0; row < count; row += 2333) {
        Group one = group;
        one.first.row = row;
        one.count = 1;
        ASSERT_EQ(calculate(one, sheet, Backend::reference).values[0], all.values[row])
            << formula << " in row " << row;
      }
    }
  }
}

}  // namespace
}  // namespace filldown::test
