// A program of its own, on the core alone, so that `./dev sanitize` has little to build.
#include <gtest/gtest.h>
#include <malloc.h>

#include <mutex>
#include <numeric>
#include <random>
#include <thread>

#include "support/calculation.hpp"

namespace filldown {
namespace {

using test::group_of;

test::Sheet counting_sheet(int rows) {
  std::vector<double> numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 1.0);
  test::Sheet sheet;
  sheet.fill("A1", numbers);
  sheet.set_versioned(true);
  return sheet;
}

// The second group reads the first, through an index.
struct Work {
  Work(int rows, int factor)
      : groups{group_of("=A1*" + std::to_string(factor), "B1", rows),
               group_of("=SUM(B$1:B1)+A1", "C1", rows)},
        numbers(2, std::vector<double>(rows)),
        tags(2, std::vector<Tag>(rows)),
        results{{numbers[0], tags[0]}, {numbers[1], tags[1]}},
        last(factor * (rows * (rows + 1.0) / 2) + rows) {}

  void check(const Outcome& outcome) const {
    const bool is_done = outcome.status == Status::done;
    EXPECT_EQ(results[1][numbers[1].size() - 1],
              is_done ? Value::of_number(last) : Value::of_error(Error::getting_data));
    EXPECT_EQ(outcome.fallback_reason, "");
  }

  std::vector<Group> groups;
  std::vector<std::vector<double>> numbers;
  std::vector<std::vector<Tag>> tags;
  std::vector<Results> results;
  double last;
};

constexpr int most_rows = 30'000;

void use_at_random(Engine& engine, const Cells& cells, unsigned seed) {
  std::mt19937 random(seed);
  for (int turn = 0; turn < 25; ++turn) {
    Work work(most_rows >> random() % 12, 2 + static_cast<int>(random() % 5));
    const Recalculation recalculation = {static_cast<Backend>(random() % 3)};
    switch (random() % 4) {
      case 0: {
        const Outcome outcome = engine.evaluate(work.groups, cells, work.results, recalculation)[1];
        EXPECT_EQ(outcome.status, Status::done);
        work.check(outcome);
        break;
      }
      case 1: {
        Job job = engine.submit(work.groups, cells, work.results, recalculation);
        const std::jthread canceller([&] {
          if (job.progress() < 1) job.cancel();
        });
        work.check(job.wait()[1]);
        break;
      }
      case 2: std::ignore = engine.submit(work.groups, cells, work.results, recalculation); break;
      default: {
        Job job = engine.precompile(work.groups, cells);
        work.groups.clear();
        if (random() % 2 == 0) {
          EXPECT_EQ(job.wait()[1].fallback_reason, "");
        }
      }
    }
  }
}

TEST(Soak, ThreadsCompileEvaluateCancelAndDestroy) {
  const test::Sheet sheet = counting_sheet(most_rows);
  for (unsigned round = 0; round < 6; ++round) {
    std::mutex mutex;
    std::vector<std::jthread> lent;
    EngineOptions options = {.threads = 3};
    if (round % 2 == 1) {
      options.executor = [&](std::function<void()> task) {
        const std::scoped_lock lock(mutex);
        lent.emplace_back(std::move(task));
      };
    }
    Work unfinished(most_rows, 2);
    std::vector<Job> outliving;
    {
      Engine engine(options);
      std::vector<std::jthread> users;
      for (unsigned i = 0; i < 4; ++i) {
        users.emplace_back([&, i] { use_at_random(engine, sheet, round * 4 + i); });
      }
      users.clear();
      outliving.push_back(engine.submit(unfinished.groups, sheet, unfinished.results));
      const Group unbuilt = group_of(round < 3 ? "=A1-A2" : "=A1/A2", "B1", 500);
      outliving.push_back(engine.precompile({&unbuilt, 1}, sheet));
      while (outliving[0].progress() == 0) std::this_thread::yield();
    }
    unfinished.check(outliving[0].wait()[1]);
  }
}

// Not for the sanitizers, whose allocators `mallinfo2` does not see.
TEST(Memory, IsFlatOverAHundredThousandRecalculations) {
  constexpr int rows = 64;
  const auto heap_bytes = [] {
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  test::Sheet sheet = counting_sheet(rows);
  Engine engine({.index_bytes = 100'000, .device_bytes = 100'000});
  Work work(rows, 2);
  double with_full_caches = 0;
  for (int i = 0; i < 100'000; ++i) {
    if (i == 30'000) with_full_caches = heap_bytes();
    if (i % 5 == 0) work.groups[0] = group_of("=A1*2", "B1", rows);
    sheet.set("A1", 1);
    work.results[0].version = {~std::uint64_t{0}, static_cast<std::uint64_t>(i)};
    // At first more often, to fill the device's caches.
    const bool on_device = i % (i < 6'000 ? 5 : 200) == 0;
    const Recalculation recalculation = {on_device ? Backend::opencl : Backend::automatic};
    work.check(i % 100 == 1 ? engine.submit(work.groups, sheet, work.results).wait()[1]
                            : engine.evaluate(work.groups, sheet, work.results, recalculation)[1]);
  }
  EXPECT_GT(engine.counters().kernel_launches, 499U);
  // Under four bytes for each.
  EXPECT_LT(heap_bytes() - with_full_caches, 250'000);
}

}  // namespace
}  // namespace filldown
