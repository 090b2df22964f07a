#include "bench/check.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace filldown::bench {
namespace {

// A formula's results from the CPU back end, for a test to spoil.
struct Calculated {
  explicit Calculated(const std::string& formula, int rows = 100)
      : batch(*make_batch(custom_workload("test", {formula}), {rows}, 1)), output(batch) {
    const auto outcomes =
        Engine().evaluate(batch.groups, batch.book, output.results(), {.backend = Backend::cpu});
    EXPECT_EQ(outcomes[0].status, Status::done);
    EXPECT_EQ(outcomes[0].backend, Backend::cpu);
    EXPECT_EQ(mismatch(), "");
  }

  Results& results() { return output.results()[0]; }
  std::string mismatch() { return find_mismatch(batch, output.results()).value_or(""); }

  Batch batch;
  Output output;
};

void add_one_ulp(double& x) { x = std::nextafter(x, HUGE_VAL); }

TEST(BenchCheck, FindsOneWrongBitAndNamesTheCell) {
  Calculated run("A{r}*B{r}");
  add_one_ulp(run.results().numbers[40]);
  EXPECT_TRUE(run.mismatch().starts_with("P42 is ")) << run.mismatch();
}

TEST(BenchCheck, FindsAWrongTag) {
  Calculated run("A{r}>50");
  run.results().tags[0] = Tag::number;
  EXPECT_NE(run.mismatch(), "");
}

TEST(BenchCheck, ComparesTextByItsContents) {
  Calculated run(R"(O{r}&"x")");
  Results& results = run.results();
  std::size_t other = 1;
  while (results.text(results[other], nullptr) == results.text(results[0], nullptr)) ++other;
  results.numbers[0] = results.numbers[other];
  EXPECT_NE(run.mismatch(), "");
}

TEST(BenchCheck, LetsAReductionDifferByRoundingOnly) {
  Calculated run("SUM($A$2:A{r})");
  add_one_ulp(run.results().numbers[99]);
  EXPECT_EQ(run.mismatch(), "");
  run.results().numbers[99] += 1e-6;
  EXPECT_NE(run.mismatch(), "");
}

TEST(BenchCheck, SamplesTheLastRowOfALongGrowingRange) {
  Calculated run("MAX($A$2:A{r})", 6000);
  add_one_ulp(run.results().numbers.back());
  EXPECT_TRUE(run.mismatch().starts_with("P6001 is ")) << run.mismatch();
}

TEST(BenchBatch, SpreadsRowsThatExceedASheet) {
  const Batch batch = *make_batch(custom_workload("test", {"1"}), {2 * max_rows + 1}, 1);
  ASSERT_EQ(batch.groups.size(), 3U);
  EXPECT_EQ(batch.groups[2].first.sheet, 2);
  EXPECT_EQ(batch.cells, 2U * max_rows + 1);
}

}  // namespace
}  // namespace filldown::bench
