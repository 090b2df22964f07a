// Every seed here is fixed, so the statistical tests give the same verdict on each run.
#include <algorithm>
#include <cmath>
#include <set>

#include "support/calculation.hpp"

namespace filldown::test {
namespace {

std::vector<double> draws(const Group& group, Recalculation recalculation = {Backend::cpu}) {
  const std::vector<Calculated> results = calculate({group}, Sheet(), recalculation);
  std::vector<double> numbers;
  for (const Value& value : results[0].values) {
    EXPECT_EQ(value.tag, Tag::number);
    numbers.push_back(value.number);
  }
  return numbers;
}

// Pearson's test on whole numbers below `bins`, passed within four standard deviations either way.
void expect_uniform(const std::vector<double>& numbers, int bins) {
  std::vector<int> counts(bins);
  for (const double x : numbers) ++counts.at(static_cast<int>(x));
  const double expected = static_cast<double>(numbers.size()) / bins;
  double statistic = 0;
  for (const int count : counts) statistic += (count - expected) * (count - expected) / expected;
  EXPECT_NEAR(statistic, bins - 1, 4 * std::sqrt(2.0 * (bins - 1)));
}

TEST(Random, EveryBackEndAndSpanDrawsTheSameNumbers) {
  Sheet sheet;
  sheet.fill("A1", std::vector<double>(3000, 1000));
  for (const char* formula : {"=RAND()", "=IF(RAND()<0.5,RANDBETWEEN(1,A1),RAND()-RAND())"}) {
    EXPECT_TRUE(back_ends_agree(group_of(formula, "C1", 3000), sheet)) << formula;
  }
}

TEST(Random, ACellDrawsTheSameNumberInAGroupThatRunsAcross) {
  EXPECT_EQ(draws(group_of("=RAND()", "A7", 300, {}, Direction::across))[2],
            draws(group_of("=RAND()", "C1", 300))[6]);
}

TEST(Random, CallsAreNeitherMergedNorHoisted) {
  for (const char* formula :
       {"=RAND()-RAND()", "=RANDBETWEEN(1,1E+15)-RANDBETWEEN(1,1E+15)", "=SUM(RAND(),$A$1:$A$99)",
        "=SUM(RANDARRAY(3))", "=SUM(RANDARRAY(2)*{1;-1})", "=SUM(RANDARRAY(2)-RANDARRAY(2))",
        "=SUMPRODUCT(RANDBETWEEN({1;1},1E+15)*{1;-1})", "=LET(f,LAMBDA(RAND()),f()-f())"}) {
    const std::vector<double> numbers = draws(group_of(formula, "C1", 500));
    EXPECT_EQ(std::set(numbers.begin(), numbers.end()).size(), numbers.size()) << formula;
  }
}

TEST(Random, AVariableHoldsOneDraw) {
  EXPECT_EQ(draws(group_of("=LET(x,RAND(),x-x)", "C1", 500)), std::vector<double>(500, 0));
}

TEST(Random, TheSeedAndTheRecalculationChooseTheStream) {
  const Group group = group_of("=RAND()", "A1", 100);
  EXPECT_EQ(draws(group, {Backend::cpu, 5, 1}), draws(group, {Backend::cpu, 5, 1}));
  EXPECT_NE(draws(group, {Backend::cpu, 5, 1}), draws(group, {Backend::cpu, 6, 1}));
  EXPECT_NE(draws(group, {Backend::cpu, 5, 1}), draws(group, {Backend::cpu, 5, 2}));
}

TEST(Random, DrawsAreUniform) {
  expect_uniform(draws(group_of("=RAND()*1000", "A1", 200'000)), 1000);
  expect_uniform(draws(group_of("=MOD(RAND()*2^40,256)", "A1", 200'000)), 256);
  expect_uniform(draws(group_of("=RANDBETWEEN(-50,50)+50", "A1", 200'000)), 101);
  expect_uniform(draws(group_of("=RAND()*100", "A1", 16'000, {}, Direction::across)), 100);
}

TEST(Random, NeighboursAndCallsAreIndependent) {
  const int rows = 200'000;
  const std::vector<double> left = draws(group_of("=RANDBETWEEN(0,31)", "A1", rows));
  for (const char* top : {"A2", "B1", "B2"}) {
    std::vector<double> pairs = draws(group_of("=RANDBETWEEN(0,31)", top, rows));
    for (int row = 0; row < rows; ++row) pairs[row] += 32 * left[row];
    expect_uniform(pairs, 1024);
  }
  expect_uniform(draws(group_of("=32*INT(32*RAND())+32*RAND()", "A1", rows)), 1024);
}

}  // namespace
}  // namespace filldown::test
