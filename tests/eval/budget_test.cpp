// The memory that a batch may hold in arrays and texts.
#include "support/calculation.hpp"

namespace filldown::test {
namespace {

constexpr Recalculation one_mebibyte = {.backend = Backend::cpu, .memory_bytes = 1 << 20};

Group spilling(std::string_view formula, std::string_view top, int count = 1) {
  Group group = group_of(formula, top, count, {.array = true});
  group.fill.spills = true;
  return group;
}

// Empty if the batch is calculated.
std::string refusal_of(const std::vector<Group>& groups) {
  try {
    calculate(groups, Sheet(), one_mebibyte);
  } catch (const OverBudget& refusal) {
    return refusal.what();
  }
  return "";
}

TEST(Budget, ABlockedSpillIsNeverMade) {
  Sheet sheet;
  sheet.fill("B1", {1, 2, 3});
  for (const char* const formula : {"B:B*E:E", "SEQUENCE(1048576,16)", "B:B"}) {
    const Calculated cells = calculate({spilling(formula, "H2", 50)}, sheet, one_mebibyte).front();
    EXPECT_EQ(cells.values, std::vector(50, Value::of_error(Error::spill))) << formula;
  }
}

TEST(Budget, SpillsCountTogether) {
  const std::vector<Group> groups = {spilling("SEQUENCE(25000)", "A1"),
                                     spilling("SEQUENCE(25000)+A1", "B1")};
  EXPECT_EQ(refusal_of({groups[0]}), "");
  EXPECT_EQ(refusal_of(groups),
            "B1 takes the arrays and texts of the recalculation past their budget of 1 MiB");
}

TEST(Budget, TextsCountInArraysAndInColumns) {
  EXPECT_TRUE(refusal_of({spilling(R"(SUM(LEN(REPT("x",32000)&SEQUENCE(1000))))", "C7")})
                  .starts_with("C7 "));
  EXPECT_TRUE(refusal_of({group_of(R"(REPT("x",2000)&ROW())", "D3", 1000)}).starts_with("D3 "));
  EXPECT_EQ(refusal_of({group_of(R"("row "&ROW())", "D3", 100'000)}), "");
}

TEST(Budget, WhatACellNoLongerHoldsDoesNotCount) {
  EXPECT_EQ(refusal_of({spilling("SUM(SEQUENCE(10000)*ROW())", "A1", 100)}), "");
}

}  // namespace
}  // namespace filldown::test
