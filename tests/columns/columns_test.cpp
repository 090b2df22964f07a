#include "filldown/columns.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>

#include "support/calculation.hpp"

namespace filldown::test {
namespace {

Value value_at(const Cells& cells, Cell cell) {
  const Chunk chunk = cells.chunk(cell);
  const int row = cell.row - chunk.first_row;
  if (row < 0 || row >= chunk.rows) return {};
  return {chunk.numbers[row], chunk.tags != nullptr ? chunk.tags[row] : Tag::number};
}

TEST(Columns, LendTheHostsOwnMemory) {
  const std::vector<double> numbers = {1, 2, 3};
  const std::vector<Tag> tags = {Tag::number, Tag::blank, Tag::number};
  Columns cells;
  cells.lend({1, 10, 4}, numbers, tags, {7, 1});
  const Chunk chunk = cells.chunk({1, 0, 4});
  EXPECT_EQ(chunk.first_row, 10);
  EXPECT_EQ(chunk.numbers, numbers.data());
  EXPECT_EQ(chunk.tags, tags.data());
  EXPECT_EQ(chunk.version, (Version{7, 1}));
  EXPECT_EQ(cells.chunk({1, 13, 4}).rows, 0);
  EXPECT_EQ(cells.used_columns(0), 0);
  EXPECT_EQ(cells.used_columns(1), 5);
  EXPECT_EQ(cells.used_columns(2), 0);
  cells.clear();
  EXPECT_EQ(cells.chunk({1, 10, 4}).rows, 0);
}

TEST(Columns, LetALaterPieceReplaceWhatItOverlaps) {
  constexpr int rows = 40;
  std::vector<double> numbers(10'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<Value> expected(rows);
  Columns cells;
  std::mt19937 random(1);
  for (int piece = 0; piece < 200; ++piece) {
    const int top = static_cast<int>(random() % rows);
    const auto lent = std::span(numbers).subspan(piece * rows, random() % (rows - top + 1));
    cells.lend({0, top, 0}, lent);
    std::ranges::transform(lent, expected.begin() + top, Value::of_number);
    for (int row = 0; row < rows; ++row) ASSERT_EQ(value_at(cells, {0, row, 0}), expected[row]);
  }
}

TEST(Columns, RefuseWhatDoesNotFit) {
  const std::vector<double> two = {1, 2};
  const std::vector<Tag> one_tag = {Tag::number};
  const std::vector<std::uint32_t> one_id = {0};
  Columns cells;
  EXPECT_THROW(cells.lend({0, -1, 0}, two), std::invalid_argument);
  EXPECT_THROW(cells.lend({0, INT32_MAX, 0}, two), std::invalid_argument);
  EXPECT_THROW(cells.lend({0, 0, max_columns}, two), std::invalid_argument);
  EXPECT_THROW(cells.lend({}, two, one_tag), std::invalid_argument);
  EXPECT_THROW(cells.lend({}, NanCodedColumn{two, one_id}), std::invalid_argument);
  EXPECT_EQ(cells.used_columns(0), 0);
}

TEST(NanCodedColumns, AreNotCopiedWhenAllIsNumbers) {
  const std::vector<double> numbers = {1, 2};
  const std::vector<std::uint32_t> ids(2, NanCodedColumn::no_text);
  Columns cells;
  cells.lend({}, NanCodedColumn{numbers, ids});
  EXPECT_EQ(cells.chunk({}).numbers, numbers.data());
  EXPECT_EQ(cells.chunk({}).tags, nullptr);
}

TEST(NanCodedColumns, BringBlanksErrorsAndTheHostsTextsToAKernel) {
  InternedTexts texts;
  texts.intern("unused");
  const auto id = static_cast<std::uint32_t>(texts.intern("3").text_id());
  const auto div0 = std::bit_cast<double>(0x7ff8'0000'0000'0000 + 532);
  const std::vector<double> numbers = {5, NAN, div0, NAN, -INFINITY};
  std::vector<std::uint32_t> ids(5, NanCodedColumn::no_text);
  ids[3] = id;
  Columns cells(&texts);
  cells.lend({}, NanCodedColumn{numbers, ids});
  EXPECT_EQ(value_at(cells, at("A4")), Value::of_text(id));

  const Calculated result = calculate(group_of("=A1+1", "B1", 5), cells, Backend::opencl);
  EXPECT_EQ(result.outcome.backend, Backend::opencl);
  EXPECT_EQ(result.values,
            (std::vector{Value::of_number(6), Value::of_number(1), Value::of_error(Error::div0),
                         Value::of_number(4), Value::of_error(Error::num)}));
}

TEST(NanCodedColumns, MayBeTextAloneOrHaveOtherCodes) {
  const std::vector<std::uint32_t> ids = {NanCodedColumn::no_text, 9};
  const std::vector<double> numbers = {std::bit_cast<double>(0x7ff8'0000'0000'0009)};
  Columns cells;
  cells.lend(at("A1"), NanCodedColumn{.text_ids = ids});
  cells.lend(at("B1"), NanCodedColumn{numbers, {}, [](std::uint32_t code) { return Error(code); }});
  EXPECT_EQ(value_at(cells, at("A1")), Value{});
  EXPECT_EQ(value_at(cells, at("A2")), Value::of_text(9));
  EXPECT_EQ(value_at(cells, at("B1")), Value::of_error(Error::spill));
}

TEST(NanCodedColumns, TakeErrorsBack) {
  for (int code = 1; code <= static_cast<int>(Error::calc); ++code) {
    const double nan = libreoffice_nan(Error(code));
    EXPECT_TRUE(std::isnan(nan));
    EXPECT_EQ(libreoffice_error(static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(nan))),
              Error(code) <= Error::na ? Error(code) : Error::value);
  }
}

TEST(InternedTexts, HoldEachTextOnce) {
  InternedTexts texts;
  for (int i = 0; i < 2000; ++i)
    EXPECT_EQ(texts.intern(std::to_string(i % 1000)).text_id(), i % 1000);
  EXPECT_EQ(texts.size(), 1000);
  EXPECT_EQ(texts.text(7), "7");
}

TEST(InternedTexts, TellApartTextsThatDifferInAnyByteOrInLength) {
  InternedTexts texts;
  for (int round = 0; round < 2; ++round) {
    std::uint64_t id = 0;
    for (std::size_t size = 0; size < 40; ++size) {
      for (std::size_t changed = 0; changed <= size; ++changed) {
        std::string text(size, '\0');
        if (changed < size) text[changed] = 'x';
        EXPECT_EQ(texts.intern(text).text_id(), id++);
      }
    }
  }
}

TEST(AreasRead, SweepEachReferenceOverTheGroup) {
  const auto area = [](const char* formula, Direction direction = Direction::down) {
    const std::vector<Area> areas = areas_read(group_of(formula, "C5", 10, {}, direction));
    EXPECT_EQ(areas.size(), 1) << formula;
    return areas.at(0);
  };
  EXPECT_EQ(area("=A4"), (Area{0, 3, 0, 10, 1}));
  EXPECT_EQ(area("=SUM($A$1:B5)"), (Area{0, 0, 0, 14, 2}));
  EXPECT_EQ(area("=SUM(A5:A$8)"), (Area{0, 4, 0, 10, 1}));
  EXPECT_EQ(area("=SUM(A1:B2)", Direction::across), (Area{0, 0, 0, 2, 11}));

  Group moved = group_of("=A1", "B5", 10);
  moved.first.row = 0;
  EXPECT_EQ(areas_read(moved), (std::vector{Area{0, 0, 0, 6, 1}}));
  moved.count = 4;
  EXPECT_TRUE(areas_read(moved).empty());
}

class Gathering : public ::testing::Test {
 protected:
  static constexpr int rows = 100;

  std::vector<Cell> asked;
  const GatheredColumns::Read read = [this](Cell cell) {
    asked.push_back(cell);
    return Value::of_number(cell.row == 98 ? NAN : cell.row + 1000 * cell.column);
  };
  GatheredColumns cells{rows, 3};
};

TEST_F(Gathering, ReadsEachCellOnceAndNonePastTheHostsEnd) {
  const Group group = group_of("=A1+A2+COUNT(A:A)+SUM($50:$50)", "E1", 40);
  cells.gather(group, read);
  cells.gather(group, read);
  EXPECT_EQ(asked.size(), rows + 2);
  EXPECT_EQ(value_at(cells, at("A99")), Value::of_error(Error::num));
  EXPECT_EQ(calculate(group, cells, Backend::cpu).values[9].number, 9 + 10 + 99 + 3147);
}

TEST_F(Gathering, LeavesOutTheGroupsOwnCells) {
  const Group group = group_of("=B1+A2", "B2", 60);
  cells.gather(group, read);
  EXPECT_EQ(asked.size(), 61);
  EXPECT_EQ(cells.chunk(at("A2")).tags, nullptr);
  EXPECT_EQ(calculate(group, cells, Backend::cpu).values[59].number, 1000 + 60 * 61 / 2);
}

TEST_F(Gathering, AsksForWhatIndirectReaches) {
  const Group group = group_of(R"(=SUM(INDIRECT("B3:B4")))", "E1", 1);
  cells.gather(group, read);
  const Outcome outcome = calculate(group, cells, Backend::cpu).outcome;
  ASSERT_EQ(outcome.status, Status::needs_cells);
  cells.gather(outcome.area, read);
  EXPECT_EQ(calculate(group, cells, Backend::cpu).values[0], Value::of_number(2005));
}

}  // namespace
}  // namespace filldown::test
