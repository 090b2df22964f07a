// What is made of numbers, whatever model gave them.

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "analysis/books.hpp"
#include "analysis/correlation.hpp"
#include "analysis/rounds.hpp"

namespace filldown::analysis_test {
namespace {

using namespace analysis;

struct Summarised {
  OutputSummary output;
  std::size_t most_kept = 0;
  int starts = 0;
};

Summarised summarise(std::span<const double> numbers, double margin = 5.5) {
  Engine engine({.threads = 1, .cache_dir = ""});
  Workbook book = column_book({"=RAND()"});
  const SimulationOptions options = {numbers.size(), 0, {0, 0.1, 5, 50, 95, 100}, {{0, 1}}};
  Rounds rounds(*compile_simulation(book, engine, areas(book, "A1")), options, margin);
  const std::vector<Tag> tags(numbers.size(), Tag::number);
  BinnedSums bins;
  Summarised result;
  while (const Plan* plan = rounds.plan()) {
    const Tally tally = tally_of(numbers.subspan(plan->first, plan->count), tags, plan->first,
                                 Sifter(plan->sieves[0]), bins);
    result.starts += plan->first == 0 ? 1 : 0;
    if (plan->first > 0) result.most_kept = std::max(result.most_kept, tally.kept.size());
    rounds.add({plan->first, plan->count, {tally}});
  }
  result.output = rounds.summary()->outputs[0];
  return result;
}

void expect_exact(const OutputSummary& output, std::vector<double> numbers) {
  EXPECT_EQ(output.min_trial, std::ranges::min_element(numbers) - numbers.begin());
  EXPECT_EQ(output.max_trial, std::ranges::max_element(numbers) - numbers.begin());
  std::sort(numbers.data(), numbers.data() + numbers.size());
  std::vector<double> percentiles;
  for (const double percent : {0.0, 0.1, 5.0, 50.0, 95.0, 100.0}) {
    const double rank = static_cast<double>(numbers.size() - 1) * (percent / 100);
    const double a = numbers[static_cast<std::size_t>(rank)];
    const double b = numbers[static_cast<std::size_t>(std::ceil(rank))];
    const double t = rank - std::floor(rank);
    percentiles.push_back(t < 0.5 ? a + (b - a) * t : b - (b - a) * (1 - t));
  }
  EXPECT_EQ(output.percentiles, percentiles);

  const auto below = [&](double x) {
    return std::ranges::lower_bound(numbers, x) - numbers.begin();
  };
  EXPECT_EQ(output.thresholds[0].below, below(1));
  EXPECT_EQ(output.thresholds[0].above, numbers.end() - std::ranges::upper_bound(numbers, 1));
  const Histogram& histogram = output.histogram;
  ASSERT_EQ(histogram.edges.size(), histogram.counts.size() + 1);
  EXPECT_LE(histogram.counts.size(), 100);
  EXPECT_EQ(histogram.below, below(histogram.edges.front()));
  EXPECT_EQ(histogram.above, numbers.size() - below(histogram.edges.back()));
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    EXPECT_EQ(histogram.counts[bin], below(histogram.edges[bin + 1]) - below(histogram.edges[bin]));
  }
}

std::vector<double> drawn(std::size_t count, const std::function<double(double)>& of_uniform) {
  std::mt19937_64 random(count);
  std::vector<double> numbers(count);
  for (double& x : numbers) x = of_uniform(std::ldexp(static_cast<double>(random() >> 11), -53));
  return numbers;
}

TEST(Summaries, AreExactForAnyShapeAndKeepLittle) {
  const std::function<double(double)> shapes[] = {
      [](double u) { return std::tan(3.14159 * (u - 0.5)); },
      [](double u) { return std::floor(4 * u); },
      [](double u) { return std::max(0.0, u - 0.5) * 1e-310; },
      [](double u) { return std::exp(1400 * (u - 0.5)); },
      [](double u) { return u < 1e-5 ? 1e9 : 0.1; }};
  for (const auto& shape : shapes) {
    for (const std::size_t count : {1, 2, 999, 200'001}) {
      const std::vector<double> numbers = drawn(count, shape);
      const Summarised result = summarise(numbers);
      expect_exact(result.output, numbers);
      EXPECT_EQ(result.starts, 1);
      EXPECT_LT(result.most_kept, 4000);
    }
  }
}

TEST(Summaries, StayExactOverSeveralRounds) {
  const std::vector<double> numbers = drawn(900'000, [](double u) { return -std::log(1 - u); });
  expect_exact(summarise(numbers).output, numbers);
}

TEST(Summaries, StartAgainWhenTheFirstTrialsMislead) {
  const std::vector<double> numbers = drawn(150'000, [](double u) { return u; });
  const Summarised result = summarise(numbers, 0.05);
  EXPECT_GT(result.starts, 1);
  expect_exact(result.output, numbers);
}

TEST(Summaries, LoseNothingToCancellationOrOverflow) {
  EXPECT_EQ(summarise(std::array{1e300, 3.0, -1e300}).output.mean, 1);
  EXPECT_EQ(summarise(std::array{1e15 + 1, 1e15 + 2, 1e15 + 3}).output.stdev, 1);
  EXPECT_EQ(summarise(std::array{-1.7e308, -1.7e308}).output.mean, -1.7e308);
  EXPECT_EQ(summarise(std::array{0.0, 1e-323}).output.mean, 5e-324);
  EXPECT_EQ(summarise(std::array{0.1, 0.1, 0.1}).output.stdev, 0);
  EXPECT_TRUE(std::isnan(summarise(std::array{0.1}).output.stdev));
}

TEST(Correlation, SharesRanksAmongTiesAndPassesOverGaps) {
  const std::vector<double> a = {1, 2, 3, 4, 5, no_figure};
  const std::vector<double> b = {5, 6, 7, 8, 7, 6.5};
  const std::vector<double> constant(6, 1);
  EXPECT_NEAR(Ranking(a).correlation(Ranking(b)), 8 / std::sqrt(95.0), 1e-15);
  EXPECT_EQ(Ranking(b).correlation(Ranking(b)), 1);
  EXPECT_TRUE(std::isnan(Ranking(b).correlation(Ranking(constant))));
}

}  // namespace
}  // namespace filldown::analysis_test
