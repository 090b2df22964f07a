#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "support/calculation.hpp"
#include "support/random_cells.hpp"

namespace filldown::test {
namespace {

constexpr int rows = 260;
constexpr std::string_view totals = "grouped totals";
constexpr std::string_view bands = "segment tree";
constexpr std::string_view by_row = "each kind of criterion";
constexpr std::string_view scan = "each distinct criterion";

struct Case {
  // [A] is a fixed range that runs past the data, and <A> a growing one.
  std::string_view formula;
  std::string_view strategy;
};

std::string expanded(std::string_view formula) {
  std::string text;
  for (std::size_t i = 0; i < formula.size(); ++i) {
    const std::string_view rest = formula.substr(i);
    const bool is_fixed = rest[0] == '[';
    if (!is_fixed && !(rest.size() > 2 && rest[0] == '<' && rest[2] == '>')) {
      text += rest[0];
      continue;
    }
    text += {'$', rest[1], '$', '1', ':', '$', rest[1]};
    text += is_fixed ? "$300" : "1";
    i += 2;
  }
  return text;
}

// A, B and E are keys. C has values that sum exactly in any order, and D any values. F has criteria
// of every kind. G and H are plain numbers, and I and J mixed values without errors.
Sheet make_sheet(std::uint64_t seed) {
  Sheet sheet;
  Random random(seed);
  std::vector<Value> words;
  for (const char* text :
       {"apple", "APPLE", "pear", "2",     "",    "a*", "?ear", "<>apple", ">1",   "<=2",
        "=",     "<>",    ">=b",  "<Pear", "<>2", "=2", "p.*",  "TRUE",    "<>a*", ">FALSE"}) {
    words.push_back(sheet.intern(text));
  }
  const auto with_words = [&](int share) {
    std::vector<Value> column = random_column(random, sheet, rows - random.below(40), mixed);
    for (Value& value : column) value = random.below(100) < share ? random.one_of(words) : value;
    return column;
  };
  sheet.fill("A1", with_words(30));
  sheet.fill("B1", with_words(10));
  std::vector<Value> exact =
      random_column(random, sheet, rows,
                    {.blanks = 50, .texts = 50, .booleans = 30, .errors = seed % 2 == 0 ? 0 : 15});
  for (Value& value : exact) {
    if (value.tag == Tag::number) value.number = std::round(value.number * 8) / 8;
  }
  sheet.fill("C1", exact);
  sheet.fill("D1", random_column(random, sheet, rows, {.blanks = 50, .errors = 5, .outliers = 20}));
  std::vector<double> few(rows);
  for (double& x : few) x = random.below(3);
  sheet.fill("E1", few);
  sheet.fill("F1", with_words(70));
  sheet.fill("G1", random_column(random, sheet, rows, {.outliers = 50}));
  sheet.fill("H1", random_column(random, sheet, rows));
  sheet.fill("I1", random_column(random, sheet, rows, {.blanks = 80, .texts = 80, .booleans = 80}));
  sheet.fill("J1",
             random_column(random, sheet, rows, {.blanks = 80, .texts = 200, .booleans = 80}));
  // Neighbours that are equal to 15 digits, on both sides of a place where their bits carry.
  for (double& x : few) x = 1 + 0x1p-37 + (random.below(120) - 60) * 0x1p-52;
  sheet.fill("K1", few);
  return sheet;
}

Group group_for(const Case& each, const Dialect& dialect) {
  return group_of(expanded(each.formula), "Z1", rows, {.dialect = dialect});
}

void expect_agreement(const std::vector<Case>& cases) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const Sheet sheet = make_sheet(seed);
    for (const Case& each : cases) {
      SCOPED_TRACE(std::string(each.formula) + ", seed " + std::to_string(seed));
      const Group group = group_for(each, seed <= 2 ? Dialect::excel() : Dialect::open_document());
      const std::string plan = shared_engine().explain(group, sheet).plan;
      EXPECT_NE(plan.find(each.strategy), std::string::npos) << plan;
      EXPECT_EQ(plan.find("[quadratic]") != std::string::npos, each.strategy == scan) << plan;
      EXPECT_TRUE(agree(calculate(group, sheet, Backend::reference),
                        calculate(group, sheet, Backend::cpu)));
    }
  }
}

TEST(Criteria, EqualityGoesByGroupedTotalsInRowOrder) {
  expect_agreement({
      {"SUMIF([G],G1,[D])", totals},
      {"SUMIF([G],H1)", totals},
      {"COUNTIF([A],H1)", totals},
      {"COUNTIF(A:A,A1)", totals},
      {"COUNTIF($A$1:$C$300,F1)", totals},
      {"AVERAGEIF([A],F1,[C])", totals},
      {"SUMIFS([D],[H],H1,[E],E1)", totals},
      {"SUMIFS([C],[A],A1,[E],E1,[B],B1)", totals},
      {"COUNTIFS([A],F1,[B],F2)", totals},
      {R"(COUNTIFS([A],"="&B1,[B],"<>pear"))", totals},
      {R"(MAXIFS([D],[E],E1,[G],">0",[A],"<>a*"))", totals},
      {"MINIFS([D],[A],F1,[B],$F$3)", totals},
      {R"(COUNTIF([A],A1&"*"))", scan},
      {"SUMIFS([C],$E$1:$E$299,E1)", totals},
      {"SUMIFS([C],INDEX($A$1:$B$300,0,2),B1)", totals},
      {"SUMIF($E$1:$E$9,E1,$D$1:$D$9)", totals},
      {"COUNTIF([Y],A1)", totals},
  });
}

TEST(Criteria, InequalitiesGoByASortedIndex) {
  expect_agreement({
      {R"(COUNTIF([G],"<"&G1))", bands},
      {R"(COUNTIF([G],">="&G1))", bands},
      {R"(COUNTIF([A],"<="&A1))", bands},
      {R"(COUNTIF([A],">"&F1))", bands},
      {R"(SUMIFS([C],[H],">="&H1,[H],"<"&H1+5))", bands},
      {R"(SUMIFS([C],[A],">"&A1,[A],"<="&B1,[E],E1))", bands},
      {R"(AVERAGEIFS([C],[H],">"&H1,[H],">="&H2,[A],F1))", bands},
      {R"(MAXIFS([D],[G],"<"&G1,[E],"<>1"))", bands},
      {R"(MINIFS([D],[B],">"&H1))", bands},
      {R"(SUMIF([Y],">"&H1))", bands},
  });
}

TEST(Criteria, ExclusionsAndMovingRangesStayLinear) {
  expect_agreement({
      {R"(COUNTIF([A],"<>"&A1))", by_row},
      {R"(SUMIFS([C],[A],"<>"&F1,[E],E1))", by_row},
      {R"(MAXIFS([D],[G],"<>"&G1))", by_row},
      {"COUNTIF(<A>,A1)", by_row},
      {"SUMIFS(<D>,<A>,F1,<E>,E1)", by_row},
      {R"(SUMIF(<G>,">0"))", by_row},
      {"COUNTIF(A1:A$300,F1)", by_row},
      {"COUNTIF(A1:B40,F1)", by_row},
  });
}

TEST(Criteria, OtherShapesAreScanned) {
  expect_agreement({
      {R"(SUMIFS([D],[G],">"&G1,[H],"<="&H1))", scan},
      {R"(COUNTIFS([A],"<>"&A1,[B],"<>"&F1))", scan},
      {R"(COUNTIF(<G>,">"&G1))", scan},
      {"AVERAGEIF(A1:A50,F1,D2:D51)", scan},
  });
}

TEST(Criteria, ProductsOfComparisonsKeepTheMeaningOfTheOperators) {
  constexpr std::string_view hashed = "keys in a product";
  expect_agreement({
      {"SUMPRODUCT(([G]=G1)*[H])", hashed},
      {"SUMPRODUCT(--([J]=A1),[I])", hashed},
      {"SUMPRODUCT(([J]=J1)*1)", hashed},
      {"SUMPRODUCT(--([K]=K1),[H],[G])", hashed},
      {"SUMPRODUCT([H]*(F1=[J])*([E]=E1+1)*([G]>0))", hashed},
      {"SUMPRODUCT(([E]=A1)*[C],--(B1=[B]))", hashed},
      {"SUMPRODUCT(([E]=E1)*[J])", hashed},
      {"SUMPRODUCT(([E]=E1)*(J1<[J])*([H]<=H1),[H])", scan},
  });
}

TEST(Criteria, AJoinedNumberIsHeldToTheDigitsOfItsText) {
  Sheet sheet;
  Random random(5);
  std::vector<double> numbers;
  for (int power = -12; power <= 17; ++power) {
    double x = std::pow(10.0, power) * (1 - 2e-15);
    for (int i = 0; i < 24; ++i) numbers.push_back(x = std::nextafter(x, 1e300));
    for (int i = 0; i < 24; ++i) numbers.push_back(x * random.between(-10, 10));
  }
  numbers.insert(numbers.end(), {0.5 + 0x1p-16, 123456789012345.5, 123456789012344.5, 5e-324,
                                 0x1.fffffffffffffp1023});
  sheet.fill("A1", numbers);
  const int count = static_cast<int>(numbers.size());
  const Calculated read = calculate(group_of(R"((A1&"")+0)", "B1", count), sheet, Backend::cpu);
  sheet.fill("B1", read.values);
  const Group group = group_of(R"(COUNTIF(B:B,"<="&A1)+COUNTIF(B:B,"="&A1)/4096)", "Z1", count);
  EXPECT_TRUE(
      agree(calculate(group, sheet, Backend::reference), calculate(group, sheet, Backend::cpu)));
}

TEST(Criteria, BackEndsAndSpansGiveTheSameBits) {
  Sheet sheet = make_sheet(1);
  // Spans without this cell get the plan for numbers alone.
  sheet.set("H200", sheet.intern("2"));
  sheet.fill("I1", calculate(group_of("G1/(1+ABS(G1))", "I1", rows), sheet, Backend::cpu).values);
  for (const std::string_view formula :
       {"SUMIFS([I],[A],F1,[E],E1,[B],B1)", R"(SUMIFS([I],[G],">="&H1,[G],"<"&H1+50,[E],E1))",
        "SUMIFS(<I>,<H>,H1)"}) {
    EXPECT_TRUE(
        back_ends_agree(group_of(expanded(formula), "Z1", rows), sheet, {.tolerance = 1e-12}))
        << formula;
  }
}

TEST(Criteria, KeysThatFirstComeLateAreFound) {
  constexpr int count = 60'000;
  Sheet sheet;
  std::vector<double> keys(count);
  for (int i = 0; i < count; ++i) keys[i] = std::floor(i / 20'000.0);
  sheet.fill("A1", keys);
  const Group group = group_of("COUNTIFS(A:A,A1,A:A,A1,A:A,A1)", "Z1", count);
  const std::vector<Value> values = calculate(group, sheet, Backend::cpu).values;
  EXPECT_EQ(std::ranges::count(values, 20'000.0, &Value::number), count);
}

TEST(Criteria, ManyDistinctKeysAreAllFound) {
  constexpr int count = 70'000;
  Sheet sheet;
  std::vector<double> keys(count);
  for (int i = 0; i < count; ++i) keys[i] = i % (count / 2) * 0.25;
  sheet.fill("A1", keys);
  const Group group = group_of(R"(COUNTIF(A:A,A1)+COUNTIF(A:A,"<"&A1)-8*A1)", "Z1", count);
  const std::vector<Value> values = calculate(group, sheet, Backend::cpu).values;
  EXPECT_EQ(std::ranges::count(values, 2.0, &Value::number), count);
}

}  // namespace
}  // namespace filldown::test
