// Makes each allocation of a task fail in turn. This program has an operator new of its own.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <new>
#include <sstream>

#include "filldown/workbook.hpp"
#include "fuzz/host.hpp"
#include "support/calculation.hpp"

namespace {

// The allocation that takes it from 1 to 0 fails.
std::atomic<std::int64_t> countdown = 0;

}  // namespace

void* operator new(std::size_t size) {
  const bool fails = countdown > 0 && --countdown == 0;
  if (void* memory = fails ? nullptr : std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace filldown::test {
namespace {

// Runs `task` with its nth allocation failing. False if it made fewer.
template <class Task>
bool interrupt(std::int64_t nth, Task task) {
  countdown = nth;
  try {
    task();
  } catch (const std::bad_alloc&) {
    EXPECT_LE(countdown, 0);
  }
  return countdown.exchange(0) <= 0;
}

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST(FailedAllocation, LeavesAnEngineUsable) {
  Sheet sheet;
  for (int row = 0; row < 600; ++row) {
    sheet.set({.row = row, .column = 0}, Value::of_number(row * 7 % 50));
    sheet.set({.row = row, .column = 1}, sheet.intern("k" + std::to_string(row % 9)));
  }
  sheet.set_versioned(true);
  const std::vector<Group> groups = {
      group_of("=SUMIF(B$1:B$600,B1,A$1:A$600)+MATCH(A1,A$1:A$600,0)+MEDIAN(A1:A30)", "C1", 600),
      group_of("=D1/2+C2", "D2", 599), group_of("=UPPER(B1)&TEXT(D2,\"0.0\")", "E1", 60),
      group_of("=REDUCE(0,SORT(A1:A3),LAMBDA(a,b,a+b))", "F1", 2)};
  const std::vector<Calculated> expected = calculate(groups, sheet, {.backend = Backend::cpu});

  std::int64_t nth = 1;
  for (bool failed = true; failed; ++nth) {
    Engine engine({.threads = 3, .cache_dir = ""});
    const auto run = [&] { return calculate(groups, sheet, {.backend = Backend::cpu}, engine); };
    failed = interrupt(nth, run);
    const std::vector<Calculated> again = run();
    for (std::size_t i = 0; i < groups.size(); ++i) {
      ASSERT_TRUE(agree(expected[i], again[i])) << "allocation " << nth << ", group " << i;
    }
  }
  EXPECT_GT(nth, 100);
}

class FailedAllocationInFile : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    fuzz::write_workbook(input_, contents_of(std::string(FILLDOWN_FUZZ_INPUTS) + '/' + GetParam()));
    Workbook book = *Workbook::open(input_);
    finish(book);
    expected_ = contents_of(output_);
  }

  void finish(Workbook& book) {
    book.recalculate(engine_, {.backend = Backend::cpu}, {}, 3);
    if (book.save(output_)) throw std::runtime_error("the file was not saved");
  }

  const fuzz::Folder folder_;
  const std::string input_ = folder_.path() / "input";
  const std::string output_ = folder_.path() / "output";
  Engine engine_{{.threads = 1, .cache_dir = ""}};
  std::string expected_;
};

TEST_P(FailedAllocationInFile, LeavesFilesWholeAndTheWorkbookUsable) {
  const std::string original = contents_of(input_);
  std::int64_t nth = 1;
  for (bool failed = true; failed; ++nth) {
    fuzz::write_file(output_, "earlier");
    std::optional<Workbook> book;
    failed = interrupt(nth, [&] { finish(book.emplace(*Workbook::open(input_))); });
    const std::string left = contents_of(output_);
    ASSERT_TRUE(left == "earlier" || left == expected_) << "allocation " << nth;
    ASSERT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 2);
    if (!book) continue;
    finish(*book);
    ASSERT_TRUE(contents_of(output_) == expected_) << "allocation " << nth;
  }
  EXPECT_GT(nth, 100);
  EXPECT_EQ(contents_of(input_), original);
}

INSTANTIATE_TEST_SUITE_P(Samples, FailedAllocationInFile,
                         ::testing::Values("xlsx/cells", "xlsx/arrays", "ods/formulas"));

}  // namespace
}  // namespace filldown::test
