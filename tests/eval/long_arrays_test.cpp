// What the evaluator does with a memory must have the bits of what it does without one.
#include <atomic>

#include "filldown/user_function.hpp"
#include "support/calculation.hpp"
#include "support/random_cells.hpp"

namespace filldown::test {
namespace {

constexpr int rows = 260;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// [A] is column A as `range` spells it, with # for the letter.
std::string over(std::string formula, const std::string& range = "$#$1:$#$260") {
  for (const std::string column : {"A", "B", "C", "D"}) {
    formula = replaced(formula, "[" + column + "]", replaced(range, "#", column));
  }
  return formula;
}

// A and B are keys, C and D are values, and E has small counts. Few cells are dirty in some sheets,
// for one error hides all else.
Sheet dirty_sheet(int seed) {
  Random random(seed);
  Sheet sheet;
  const std::vector<Mix> mixes = {{},
                                  {.blanks = 40},
                                  {.blanks = 20, .texts = 10, .booleans = 10},
                                  {.errors = 6, .outliers = 10},
                                  mixed};
  const std::vector<Value> odd = {
      sheet.intern("3"),           sheet.intern("Ab"),    sheet.intern("aB"),     sheet.intern(""),
      Value::of_number(0.1 + 0.2), Value::of_number(0.3), Value::of_boolean(true)};
  for (const char* const top : {"A1", "B1"}) {
    std::vector<Value> keys = random_column(random, sheet, rows, random.one_of(mixes));
    const int distinct = random.one_of<int>({7, 30, 200});
    for (Value& key : keys) {
      if (key.tag != Tag::number) continue;
      key = random.below(8) == 0 ? random.one_of(odd) : Value::of_number(random.below(distinct));
    }
    sheet.fill(top, keys);
  }
  sheet.fill("C1", random_column(random, sheet, rows, random.one_of(mixes)));
  sheet.fill("D1", random_column(random, sheet, rows - random.below(40), random.one_of(mixes)));
  for (int row = 0; row < rows; ++row) sheet.set({0, row, 4}, Value::of_number(random.below(12)));
  if (seed % 3 == 0) sheet.set_chunk_rows(50);
  return sheet;
}

CompileOptions options_for(int seed) {
  CompileOptions options = {.array = true};
  options.dialect.open_formula = options.dialect.case_sensitive = seed % 4 == 3;
  return options;
}

// With the whole of each array result.
struct Answer {
  Calculated cells;
  Calculated arrays;
};

Answer answer(const Group& group, const Cells& cells, Backend backend) {
  std::vector<double> numbers(group.count);
  std::vector<Tag> tags(group.count);
  Results results = {numbers, tags};
  Answer all = {{shared_engine().evaluate(group, cells, results, {backend})}, {}};
  const auto add = [&](Calculated& to, Value x) {
    to.values.push_back(x.tag == Tag::text ? Value::of_text(0) : x);
    to.texts.emplace_back(x.tag == Tag::text ? results.text(x, cells.texts()) : "");
  };
  for (int i = 0; i < group.count; ++i) add(all.cells, results[i]);
  for (const ArrayResult& array : results.arrays) {
    add(all.arrays, Value::of_number(array.rows));
    for (const Value x : array.values) add(all.arrays, x);
  }
  return all;
}

void expect_same(const std::string& formula, int seed, int count = 60, const char* top = "H1",
                 Backend backend = Backend::cpu) {
  const Sheet sheet = dirty_sheet(seed);
  const Group group = group_of(formula, top, count, options_for(seed));
  const Answer expected = answer(group, sheet, Backend::reference);
  const Answer actual = answer(group, sheet, backend);
  EXPECT_TRUE(agree(expected.cells, actual.cells)) << formula << ", seed " << seed;
  EXPECT_TRUE(agree(expected.arrays, actual.arrays)) << formula << ", seed " << seed;
}

// The seeds differ from formula to formula, and with --gtest_repeat.
int next_seed() {
  static int seed = 0;
  return ++seed;
}

const std::vector<std::string> masks = {
    "([A]=A1)",
    "(B1=[A])",
    "([A]=A1)*([B]=B1)",
    "([A]=A1)*([C]>C1)",
    "([A]=A1)*([C]-D1>0)*([B]<>B1)",
    "(([A]=A1)+([B]=B1))",
    "((([A]=A1)+([B]=3)>0)*([D]>0))",
    "--([A]&[B]=A1&B1)",
    "NOT([A]<>A1)",
    "IF([A]=A1,1,0)*IF([B]=B1,[D],0)",
    "(([A]=A1)*([B]=B1)=1)",
    "ISNUMBER(1/([A]=A1))",
    "([A]=A1)/[D]",
    "([A]=A1)*D1",
    "IF([D]>D1,[A]=A1)",
};

const std::vector<std::string> arrays = {
    "IF(@,[C])",
    "IF(@,[C],0)",
    "IF(@,[C],\"\")",
    "IF(@,ROW([A]),9^9)",
    "@*[C]",
    "[C]/(@)",
    "IF(@,IF([B]=B1,[C]))",
    "IF([D],IF(@,[C]-C1))",
    "IFERROR(1/(@),\"\")",
    "FILTER([C],@)",
    "IF(@,[C],[B]=3)",
    "@*[C]*{1,-2}",
    "INDEX(@,0)",
    "LET(m,@,m*m*[C])",
};

const std::vector<std::string> reducers = {
    "SUM(@)",
    "MAX(@)",
    "MIN(@,C1)",
    "AVERAGE(@)",
    "COUNT(@)",
    "COUNTA(@)",
    "MEDIAN(@)",
    "PERCENTILE(@,E1/11)",
    "SMALL(@,E1)",
    "LARGE(@,E1)",
    "STDEV(@)",
    "MODE(@)",
    "PRODUCT(@)",
    "OR(@)",
    "AND(@)",
    "TEXTJOIN(\",\",TRUE,@)",
    "CONCAT(@)",
    "UNIQUE(@)",
    "TEXTJOIN(\"\",E1,@)",
    "SUMPRODUCT(@)",
    "SUMPRODUCT(@,[D])",
    "SLOPE(@,[D])",
    "CORREL(@,IF([B]=B1,[D]))",
    "AGGREGATE(15,6,@,E1)",
    "AGGREGATE(3,6,@)",
    "MATCH(1,@,0)",
    "MATCH(C1,@,0)",
    "MATCH(2,@)",
    "XMATCH(0,@,0,-1)",
    "XLOOKUP(1,@,[D],\"none\",0,-1)",
    "LOOKUP(2,@,[D])",
    "LOOKUP(C1,@)",
    "RANK(C1,@)",
};

std::string random_reduction(Random& random, const std::string& reducer) {
  return replaced(reducer, "@", replaced(random.one_of(arrays), "@", random.one_of(masks)));
}

TEST(LongArrays, AMaskThenAnyReducer) {
  Random random(next_seed());
  for (const std::string& reducer : reducers) {
    for (int i = 0; i < 12; ++i) expect_same(over(random_reduction(random, reducer)), next_seed());
  }
}

TEST(LongArrays, MasksOverRangesThatMove) {
  Random random(next_seed());
  for (const std::string& reducer : reducers) {
    for (const char* const range : {"$#$1:#150", "#1:#140", "#1:$#$260"}) {
      expect_same(over(random_reduction(random, reducer), range), next_seed(), 100);
    }
  }
}

TEST(LongArrays, RowsBelowTheUsedOnesAreOneValue) {
  Random random(next_seed());
  for (const std::string& reducer : reducers) {
    for (int i = 0; i < 4; ++i) {
      expect_same(over(random_reduction(random, reducer), "$#$1:$#$900"), next_seed(), 30);
    }
  }
}

// A lambda keeps a call from the planner, which has strategies of its own.
TEST(LongArrays, CallsShareIndexesOfAnyRange) {
  for (const std::string call : {
           "SUMIF([A],A1,[C])",
           "COUNTIF([A],B1)",
           "AVERAGEIFS([C],[A],A1,[B],B1)",
           "MAXIFS([C],[A],A1,[D],\">\"&D1)",
           "COUNTIFS([A],\"<>\"&A1,[B],3)",
           "COUNTIF([C],\"<=\"&D1)",
           "COUNTIF([C],\">\"&C1)",
           "SUMIF([C],\">0\")",
           "SUM(SUMIFS([C],[A],A1,[B],{1,\"ab\"}))",
           "SUMIFS(INDEX([C]:[D],0,1+MOD(E1,2)),[A],A1)",
           "VLOOKUP(B1,[A]:[C],3,0)",
           "MATCH(B1,[A],0)",
           "XMATCH(B1,[A],0,-1)",
           "XLOOKUP(A1&B1,[A]&[B],[C])",
           "VLOOKUP(A1&B1,CHOOSE({1,2},[A]&[B],[C]),2,0)",
           "INDEX(SORT(UNIQUE([A])),ROW())",
           "SMALL([C],ROW())",
           "PERCENTRANK([C],D1)",
           "QUARTILE.EXC([C],E1/3)",
           "SUM([C])",
           "AVERAGE([C])",
           "COUNTA([D])",
           "MIN([C]*2)",
           "SUBTOTAL(E1,[C])",
           "AGGREGATE(E1+1,6,[D])",
           "SUM(COUNTIF([A],$B$1:$B$300))",
       }) {
    for (const char* const range : {"$#$1:$#$260", "$#$1:$#$900", "$#$1:#150", "#1:#140"}) {
      for (int i = 0; i < 2; ++i) {
        expect_same(over("LAMBDA(" + call + ")()", range), next_seed(), 130);
      }
    }
  }
}

TEST(LongArrays, OneFormulaThatIsAGroup) {
  for (const char* const formula :
       {"COUNTIF([A],[A])", "SUMIFS([C],[A],[B],[B],[A])", "MAP([B],LAMBDA(x,COUNTIF([A],x)))",
        "MATCH([B],[A],0)", "XLOOKUP([B],[A],[C])", "RANK([D],[C])", "COUNTIF([C],\">\"&[C])",
        "MAP([A],LAMBDA(x,MAX(IF([A]=x,[C]))))", "SMALL([C],SEQUENCE(200))"}) {
    for (const char* const range : {"$#$1:$#$260", "$#$1:$#$400"}) {
      for (int i = 0; i < 4; ++i) expect_same(over(formula, range), next_seed(), 1);
    }
  }
}

TEST(LongArrays, AGroupReadsItsOwnEarlierRows) {
  for (const char* const formula :
       {"IFERROR(SUMIF(A$1:A1,A2,H$1:H1)/3+C2,1)", "IF(COUNTIF(H$1:H1,A2),C2,A2)",
        "SUMIFS(H$1:H1,A$1:A1,A2,C$1:C1,\"<\"&C2)/3+1", "AGGREGATE(9,6,H$1:H1)/ROW()+C2",
        "IFERROR(LOOKUP(2,1/(A$1:A1=A2),H$1:H1),0)+1", "SUM(H$1:H1)/ROW()+COUNTIF(H$1:H1,1)+0.1",
        "INDEX([A],MATCH(0,COUNTIF(H$1:H1,[A]),0))"}) {
    for (int i = 0; i < 3; ++i) expect_same(over(formula), next_seed(), 200, "H2");
  }
}

TEST(LongArrays, ManyFormulasShareARange) {
  for (int seed = 0; seed < 6; ++seed) {
    const Sheet sheet = dirty_sheet(seed);
    std::vector<Group> groups;
    for (int row = 1; row <= 120; ++row) {
      const std::string formula = row % 3 == 0   ? "SUMIF([A],@,[C])"
                                  : row % 3 == 1 ? "VLOOKUP(@,A@:C260,3,0)"
                                                 : "SUMPRODUCT(([A]=@)*[C])";
      const std::string number = std::to_string(row);
      groups.push_back(group_of(over(replaced(formula, "@", number)), "H" + number, 1));
    }
    const std::vector<Calculated> expected = calculate(groups, sheet, {Backend::reference});
    const std::vector<Calculated> actual = calculate(groups, sheet, {Backend::cpu});
    for (std::size_t i = 0; i < groups.size(); ++i) EXPECT_TRUE(agree(expected[i], actual[i])) << i;
  }
}

const std::vector<std::string> loops = {"SUMPRODUCT(([C]<=D1)*([D]>=C1))",
                                        "SUMPRODUCT(--([C]<C1),[D],--([B]<>B1))",
                                        "MIN(SQRT(([C]-C1)^2+([D]-D1)^2))",
                                        "MAX(IF([C]<C1,[D]))",
                                        "AVERAGE(IF([C]>E1,[D]/C1,\"\"))",
                                        "COUNT(IF([A]<>A1,[C]))",
                                        "SUM(IFERROR(1/ABS([C]-C1),0)*([B]=3))",
                                        "OR([C]>=D1*ROW())",
                                        "PRODUCT(IF([C]>C1,1.1,))",
                                        "MINA(IF(LEN([A]&B1)>E1,[C],ROW([C])))",
                                        "SUM(--([C]<E1))",
                                        "LET(d,[C]-C1,SUMSQ(IF(d>0,d)))"};

TEST(LongArrays, WhatHasNoEqualityIsOneLoop) {
  for (const std::string& formula : loops) {
    for (const char* const range : {"$#$1:$#$260", "$#$1:$#$700"}) {
      const Group group = group_of(over(formula, range), "H1", rows, {.array = true});
      const Explanation explanation = shared_engine().explain(group, dirty_sheet(0));
      EXPECT_TRUE(explanation.quadratic && explanation.plan.find("fused loop") != std::string::npos)
          << explanation.plan;
      for (int i = 0; i < 5; ++i) expect_same(over(formula, range), next_seed(), i == 0 ? 300 : 70);
    }
  }
}

TEST(LongArrays, ALoopRunsOnTheDevice) {
  for (const std::string& formula : loops) {
    // No kernel makes text.
    if (formula.find('&') != std::string::npos) continue;
    const int seed = next_seed();
    const Group group = group_of(over(formula, "$#$1:$#$300"), "H1", 70, options_for(seed));
    const Sheet sheet = dirty_sheet(seed);
    EXPECT_NE(shared_engine().explain(group, sheet).source.find("for (int j"), std::string::npos);
    EXPECT_TRUE(back_ends_agree(group, sheet)) << formula << ", seed " << seed;
  }
}

TEST(LongArrays, ExplainFlagsWhatIsStillQuadratic) {
  const auto is_flagged = [](const char* formula) {
    const Group group = group_of(over(formula), "H2", 200, {.array = true});
    return shared_engine().explain(group, Sheet()).quadratic;
  };
  for (const char* const formula :
       {"MEDIAN(IF([A]<A2,[C]))", "FILTER([C],ISNUMBER(SEARCH(A2,[A])))", "COUNTA(IF([A]=A2,[C]))",
        "SUM(OFFSET(C2,0,0,E2))", R"(COUNTIF(INDIRECT("A:A"),"*"&A2))", "NPV(C2,[C]*2)",
        R"(SUMIF([A],"<>"&A2,$H$1:$H$260))", R"(COUNTIF(H$1:H1,">"&C2))",
        "INDEX([A],MATCH(0,COUNTIF(H$1:H1,[A]),0))", "MATCH(TRUE,[C]>C2,0)"}) {
    EXPECT_TRUE(is_flagged(formula)) << formula;
  }
  for (const char* const formula :
       {"MEDIAN(IF([A]=A2,[C]))", "FILTER([C],([A]=A2)*([D]>D2))", "LOOKUP(2,1/([A]=A2),[C])",
        "INDEX(SORT(UNIQUE([A])),ROW())", "XLOOKUP(A2&B2,[A]&[B],[C])", "SUBTOTAL(9,C$1:C2)",
        R"(SUMIF(INDIRECT("A:A"),A2))", "COUNTIF(H$1:H1,A2)", "SUM(OFFSET(C2,0,0,3))",
        "AGGREGATE(15,6,ROW([A])/([A]=3),ROW())", "SUM(SUMIFS([C],[A],A2,[B],{1,2}))"}) {
    EXPECT_FALSE(is_flagged(formula)) << formula;
  }
}

// TALLY counts the elements that it is calculated for.
TEST(LongArrays, WorkGrowsWithTheRowsAndNotWithTheirSquare) {
  constexpr int count = 1000;
  Engine engine({.threads = 1});
  std::atomic<int> calls = 0;
  const auto tally = [&](const UserCall& call) { return ++calls, call.value(0); };
  ASSERT_TRUE(engine.define({"TALLY", {UserFunction::Parameter::value}, tally}));
  Sheet sheet;
  for (int row = 0; row < count; ++row) {
    for (int column = 0; column < 3; ++column) {
      sheet.set({0, row, column}, Value::of_number(row * (column + 1) % (column == 1 ? 3 : 499)));
    }
  }
  for (const char* const formula :
       {"MAX(IF([A]=A1,TALLY([C]-C1)))", "MEDIAN(IF([B]=B1,TALLY([C])))",
        "MIN(IF([B]=B1,IF([A]=A1,TALLY([C]))))", "SUM(FILTER(TALLY([C]+C1),[A]=A1))",
        "MATCH(1,(TALLY([A])=A1)*([B]=B1),0)", "LOOKUP(2,1/([A]=A1),TALLY([C]+C1))",
        "SUMPRODUCT(--([A]=A1),IF([A]=A1,TALLY([C])))", "XLOOKUP(A1&B1,TALLY([A]&[B]),[C])",
        "INDEX(SORT(TALLY([A])),ROW())", "AGGREGATE(15,6,TALLY([C])/([B]=1),ROW())",
        "MAX(IF($B$1:B200=B1,TALLY($C$1:C200)))", "AVERAGE(IF(A:A=A1,TALLY(C:C)))"}) {
    const Expected<Tokens> tokens = parse(over(formula, "$#$1:$#$1000"), {at("H1")});
    const Group group = {*engine.compile(*tokens, {.array = true}), at("H1"), count};
    calls = 0;
    EXPECT_EQ(calculate(group, sheet, Backend::cpu, engine).outcome.status, Status::done);
    EXPECT_GT(calls, 0) << formula;
    EXPECT_LT(calls, 40 * count) << formula;
  }
}

}  // namespace
}  // namespace filldown::test
