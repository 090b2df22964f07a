#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "support/calculation.hpp"
#include "support/random_cells.hpp"

namespace filldown::test {
namespace {

constexpr int rows = 400;

// A holds keys of every kind, patterns among them, and B numbers. C and D are keys to search, E is
// sorted with duplicates between a title and blanks, F has long runs, and G holds small numbers.
Sheet sheet_of(std::uint64_t seed) {
  Random random(seed);
  Sheet sheet;
  const std::vector<std::string> words = {"ab", "AB",  "abc", "b",  "a*",
                                          "?b", "a~*", "*z",  "a.", ""};
  const auto keys = [&](int count) {
    std::vector<Value> column = random_column(random, sheet, count, mixed);
    for (Value& value : column) {
      if (random.below(5) == 0) value = sheet.intern(random.one_of(words));
    }
    return column;
  };
  sheet.fill("A1", keys(rows));
  sheet.fill("B1", random_column(random, sheet, rows + 1, {.outliers = 20}));
  sheet.fill("C1", keys(300));
  sheet.fill("D1", random_column(random, sheet, 350, {.outliers = 20}));

  std::vector<Value> sorted =
      random_column(random, sheet, 200, {.outliers = seed % 2 == 0 ? 20 : 0});
  std::ranges::sort(sorted, {}, &Value::number);
  sorted.front() = sheet.intern("title");
  sheet.fill("E1", sorted);

  std::vector<Value> runs;
  for (const Value& value : keys(30)) runs.insert(runs.end(), 1 + random.below(20), value);
  sheet.fill("F1", runs);
  std::vector<double> small(rows + 1);
  for (double& x : small) x = random.below(12) / 2.0 - 1;
  sheet.fill("G1", small);
  return sheet;
}

struct Case {
  const char* formula;
  const char* strategy;
  bool on_device = false;
};

void check(const std::vector<Case>& cases) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    Sheet sheet = sheet_of(seed);
    sheet.set_versioned(seed % 3 == 0);
    Dialect dialect = seed % 2 == 0 ? Dialect::open_document() : Dialect::excel();
    dialect.match_whole_cell = seed != 4;
    for (const Case& each : cases) {
      SCOPED_TRACE(std::string(each.formula) + ", seed " + std::to_string(seed));
      const Group group = group_of(each.formula, "Z2", rows, {.dialect = dialect});
      const Explanation explanation = shared_engine().explain(group, sheet);
      ASSERT_NE(explanation.plan.find(each.strategy), std::string::npos) << explanation.plan;
      ASSERT_FALSE(explanation.quadratic) << explanation.plan;
      const Calculated cpu = calculate(group, sheet, Backend::cpu);
      ASSERT_EQ(cpu.outcome.backend, Backend::cpu);
      EXPECT_TRUE(agree(calculate(group, sheet, Backend::reference), cpu));
      if (each.on_device && seed == 1) {
        EXPECT_TRUE(back_ends_agree(group, sheet));
      }
    }
  }
}

TEST(Lookups, ExactOnesInFixedRangesProbeAHashIndex) {
  check({
      {"=VLOOKUP(A2,$C$1:$E$500,2,FALSE)", "hash index", true},
      {"=VLOOKUP(B2,D:F,3,FALSE)", "hash index", true},
      {"=VLOOKUP(A2,$C$5:$E$200,G2,FALSE)", "hash index"},
      {"=VLOOKUP(A2,$C$5:$E$200,4,FALSE)", "hash index"},
      {"=VLOOKUP(A2,$C$5:$E$200,1/G2,C2)", "hash index"},
      {"=VLOOKUP(A2&\"*\",C:D,2,0)", "each distinct pattern"},
      {"=VLOOKUP(A2,{1,\"x\";\"ab\",2;TRUE,3},2,0)", "hash index"},
      {"=HLOOKUP(A2,$A$7:$J$90,G2*9,FALSE)", "hash index"},
      {"=HLOOKUP(A2,$A$7:$J9,2,FALSE)", "hash index"},
      {"=MATCH(B2,$C$1:$C$300,0)", "hash index"},
      {"=MATCH(A2,$C$1:$D$300,0)", "hash index"},
      {"=MATCH(A2,$F$1:$F$300,C2)", "hash index"},
      {"=MATCH(A2&B2,$C$1:$C$300&$D$1:$D$300,0)", "hash index"},
      {"=XMATCH(A2,C:C)", "hash index"},
      {"=XMATCH(A2,$D$1:$D$900,0,-1)", "hash index"},
      {"=XMATCH(A2,{1,2;3,4})", "hash index"},
      {"=XLOOKUP(A2,C:C,F:F,B2,2,-1)", "each distinct pattern"},
      {"=SUM(XLOOKUP(G2,{0,1,2},{\"3\",TRUE,5},A2),XLOOKUP(A2,C:C,F:F,\"7\"))", "hash index"},
      {"=MAX(INDEX(F:F,MATCH(A2,C:C,0)),1)", "hash index"},
  });
}

// Keys that nearly fall on a whole number, or just outside the keys' span, must find nothing.
TEST(Lookups, DenseKeysAreFoundExactly) {
  for (const double low : {-40.0, 0.0, 1e15, 0x1p53}) {
    Random random(7);
    Sheet sheet;
    std::vector<Value> ids(201);
    for (Value& id : ids) id = Value::of_number(low + random.below(301));
    ids[0] = sheet.intern("id");
    ids[1] = Value::of_number(low);
    ids[2] = Value::of_number(low + 300);
    ids[3] = {};
    ids[4] = Value::of_boolean(true);
    ids[5] = Value::of_number(low <= 0 ? -0.0 : low);
    sheet.fill("C1", ids);

    std::vector<Value> keys;
    for (const double x : {0.0, -0.0, 1e-30, -1e-30, 1e300, -1e300, low + 0.5, low + 0x1p32}) {
      keys.push_back(Value::of_number(x));
    }
    while (keys.size() < rows) keys.push_back(Value::of_number(low - 2 + random.below(305)));
    sheet.fill("A1", keys);
    std::ranges::copy(ids, keys.begin() + 100);
    sheet.fill("B1", keys);

    std::vector<Value> texts(rows);
    for (Value& text : texts) {
      text =
          sheet.intern(std::string(1, "kK"[random.below(2)]) + std::to_string(random.below(300)));
    }
    texts[9] = Value::of_number(low);
    sheet.fill("D1", texts);

    for (const char* formula :
         {"=MATCH(A1,$C$1:$C$500,0)", "=XMATCH(B1,$C$1:$C$500,0,-1)", "=MATCH(D1,$D$1:$D$150,0)",
          "=XMATCH(LOWER(D1),$D$1:$D$150,0,-1)"}) {
      for (const Dialect& dialect : {Dialect::excel(), Dialect::open_document()}) {
        SCOPED_TRACE(std::string(formula) + ", from " + std::to_string(low));
        const Group group = group_of(formula, "Z1", rows, {.dialect = dialect});
        const Calculated cpu = calculate(group, sheet, Backend::cpu);
        ASSERT_EQ(cpu.outcome.backend, Backend::cpu);
        EXPECT_TRUE(agree(calculate(group, sheet, Backend::reference), cpu));
        if (!dialect.open_formula) {
          EXPECT_TRUE(back_ends_agree(group, sheet));
        }
      }
    }
  }
}

// Such an index is built a region at a time.
TEST(Lookups, EachKeyOfAVeryLongColumnIsFoundFromEitherEnd) {
  constexpr int half = 60'000;
  constexpr int count = 2 * half;
  Sheet sheet;
  std::vector<Value> keys(count);
  for (int i = 0; i < count; ++i) {
    const int key = i % half;
    keys[i] = key % 97 == 0 ? sheet.intern("k" + std::to_string(key)) : Value::of_number(key / 7.0);
  }
  sheet.fill("A1", keys);
  const auto positions = [&](const char* formula) {
    const Calculated cpu = calculate(group_of(formula, "Z1", count), sheet, Backend::cpu);
    EXPECT_EQ(cpu.outcome.backend, Backend::cpu);
    return cpu.values;
  };
  const std::vector<Value> first = positions("=MATCH(A1,A:A,0)");
  const std::vector<Value> last = positions("=XMATCH(A1,A:A,0,-1)");
  const std::vector<Value> absent = positions("=MATCH(-ROW(),A:A,0)");
  for (int i = 0; i < count; ++i) {
    ASSERT_EQ(first[i], Value::of_number(i % half + 1)) << i;
    ASSERT_EQ(last[i], Value::of_number(i % half + half + 1)) << i;
    ASSERT_EQ(absent[i], Value::of_error(Error::na)) << i;
  }
}

TEST(Lookups, TheColumnOfATallTableMayVaryAndBeOutOfRange) {
  Random random(3);
  Sheet sheet;
  std::vector<double> ids(40'000);
  std::iota(ids.begin(), ids.end(), 1);
  sheet.fill("C1", ids);
  sheet.fill("D1", random_column(random, sheet, 20'000, mixed));
  std::vector<double> keys(rows);
  std::vector<double> columns(rows);
  for (double& key : keys) key = random.below(44'000);
  for (double& column : columns) column = random.below(12) / 2.0 - 1;
  sheet.fill("A1", keys);
  sheet.fill("B1", columns);
  const Group group = group_of("=VLOOKUP(A1,$C$3:$E$50000,B1,FALSE)", "Z1", rows);
  const Calculated cpu = calculate(group, sheet, Backend::cpu);
  ASSERT_EQ(cpu.outcome.backend, Backend::cpu);
  EXPECT_TRUE(agree(calculate(group, sheet, Backend::reference), cpu));
}

TEST(Lookups, ExactOnesInMovingRangesTakeOneSweep) {
  check({
      {"=MATCH(A2,$A$1:A1,0)", "sweep", true},
      {"=MATCH(B2,B3:$B$900,0)", "sweep"},
      {"=MATCH(\"a*\",C2:C50,0)", "sweep"},
      {"=VLOOKUP(A2,C2:E60,3,FALSE)", "sweep"},
      {"=XLOOKUP(A2,$A$1:A1,$B$1:B1,\"new\",0,-1)", "sweep"},
      {"=XMATCH(A2,C1:C70,2,-1)", "sweep"},
      {"=XMATCH(A2,D1:D70)", "sweep"},
      {"=XMATCH(A2,C2:$C$500,0,-1)", "sweep"},
  });
}

TEST(Lookups, SortedOnesEndWhereTheBisectionDoesOnAnyData) {
  check({
      {"=VLOOKUP(A2,E:F,2)", "bisection", true},
      {"=MATCH(B2,$E$2:$E$150)", "bisection"},
      {"=MATCH(A2,C:C)", "bisection"},
      {"=MATCH(A2,$F$3:$F$250,-1)", "bisection"},
      {"=MATCH(F2,F:F,1)", "bisection"},
      {"=MATCH(F2,$F$1:F2)", "bisection"},
      {"=MATCH(F9,F2:F80)", "bisection"},
      {"=LOOKUP(A2,$E$1:$E$300,$C$1:$C$100)", "bisection"},
      {"=LOOKUP(A2,$E$1:$F$300)", "bisection"},
      {"=LOOKUP(B2,{-1,0,0,3;\"a\",\"b\",\"c\",\"d\"})", "bisection"},
      {"=XMATCH(A2,$E$2:$E$300,-1,2)", "read by position"},
      {"=XMATCH(A2,F2:F90,1,-2)", "read by position"},
  });
}

TEST(Lookups, TheNearestKeyComesFromASortedIndex) {
  check({
      {"=XMATCH(A2,C:C,-1)", "sorted index", true},
      {"=XMATCH(A2,$C$1:$C$300,1,-1)", "sorted index"},
      {"=XMATCH(A2,$D$1:$D$300,1)", "sorted index"},
      {"=XLOOKUP(B2,F:F,C:C,,-1,-1)", "sorted index"},
      {"=XMATCH(A2,{\"b\",\"B\"},-1)", "sorted index"},
  });
}

TEST(Lookups, IndexReadsOneCellEvenForPositionZero) {
  check({
      {"=INDEX($C$1:$E$300,G2,G3)", "read by position", true},
      {"=INDEX($C$9:$C$300,A2)", "read by position"},
      {"=INDEX($C$9:$D$300,G2)", "read by position"},
      {"=INDEX($A$1:$AB$1,G2)", "read by position"},
      {"=INDEX($C$1:C2,G2)", "read by position"},
      {"=INDEX(C1:D50,G2,1)+1", "read by position"},
      {"=INDEX({1,2;3,\"x\"},G2,G3)", "read by position"},
      {"=INDEX($D$1:$E$50*2,G2)", "read by position"},
  });
}

TEST(Lookups, AKeyMayBeTheResultOfTheRowAbove) {
  Sheet sheet;
  sheet.set("Z1", sheet.intern("a"));
  sheet.fill("A1", {sheet.intern("a"), sheet.intern("bc"), Value::of_number(7)});
  sheet.fill("B1", {sheet.intern("B*"), Value::of_number(7), sheet.intern("A")});
  const Group group = group_of("=VLOOKUP(Z1,$A$1:$B$99,2,FALSE)", "Z2", 50);
  EXPECT_FALSE(shared_engine().explain(group, sheet).quadratic);
  const Calculated cpu = calculate(group, sheet, Backend::cpu);
  EXPECT_EQ(cpu.outcome.backend, Backend::cpu);
  EXPECT_EQ(cpu.texts[48], "B*");
  EXPECT_EQ(cpu.values[49].number, 7);
}

}  // namespace
}  // namespace filldown::test
