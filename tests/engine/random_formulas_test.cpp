// Seeded random formulas over mixed columns, on every back end.

#include "support/calculation.hpp"
#include "support/random_cells.hpp"

namespace filldown::test {
namespace {

constexpr int rows = 700;

// Formulas for a cell in row 5. In a pattern, `_` is an expression and `~` a range.
class FormulaMaker {
 public:
  explicit FormulaMaker(std::uint64_t seed) : random_(seed) {}

  std::string expression(int depth) {
    if (depth == 0 || random_.below(12) == 0) return random_.one_of(leaves_);
    std::string text;
    for (const char c : random_.one_of(patterns_)) {
      text += c == '_'   ? expression(depth - 1)
              : c == '~' ? random_.one_of(ranges_)
                         : std::string{c};
    }
    return text;
  }

 private:
  Random random_;
  const std::vector<std::string> leaves_ = {"A5",
                                            "B5",
                                            "C5",
                                            "D5",
                                            "A5",
                                            "B5",
                                            "A4",
                                            "B7",
                                            "$A$9",
                                            "E5",
                                            "0",
                                            "1",
                                            "2",
                                            "0.1",
                                            "-3",
                                            "1E300",
                                            "TRUE",
                                            "\"a\"",
                                            "\"2\"",
                                            "#N/A",
                                            "ROW()",
                                            "$B$9:$B$400",
                                            "INDEX($A$1:$B$300,0,2)",
                                            "C:C"};
  // All short or fixed, so that no sum is reordered.
  const std::vector<std::string> ranges_ = {"A5:D5",     "A3:A6", "B5:C7", "$D$1:$D$60",
                                            "$A$2:$B$4", "A5,B5", "D5:D36"};
  const std::vector<std::string> patterns_ = {"(_+_)",
                                              "(_-_)",
                                              "(_*_)",
                                              "(_/_)",
                                              "(_+_)",
                                              "(_*_)",
                                              "(_^_)",
                                              "-_",
                                              "(_)%",
                                              "(_=_)",
                                              "(_<>_)",
                                              "(_<_)",
                                              "(_>=_)",
                                              "(_&_)",
                                              "IF(_,_,_)",
                                              "IF(_>_,_,_)",
                                              "IF(_,_)",
                                              "IF(_,,_)",
                                              "IFERROR(_,_)",
                                              "IFERROR(_,_)",
                                              "IFNA(_,_)",
                                              "IFS(_,_,_,_)",
                                              "CHOOSE(_,_,_)",
                                              "SWITCH(_,_,_,_)",
                                              "AND(_,_)",
                                              "OR(_,~)",
                                              "NOT(_)",
                                              "ABS(_)",
                                              "SQRT(_)",
                                              "EXP(_)",
                                              "LN(_)",
                                              "ROUND(_,_)",
                                              "INT(_)",
                                              "MOD(_,_)",
                                              "NORMSDIST(_)",
                                              "PMT(_,_,_)",
                                              "SUM(~)",
                                              "SUM(_,_)",
                                              "AVERAGE(~,_)",
                                              "MIN(~)",
                                              "MAX(_,_)",
                                              "COUNT(~,_)",
                                              "COUNTIF(A3:A9,_)",
                                              "LET(x,_,x*x+_)",
                                              "ROWS(A5:A6)",
                                              "SUM({1,2}*_)"};
};

void fill_randomly(Sheet& sheet, std::uint64_t seed, const Mix& mix) {
  Random random(seed);
  for (const char* top : {"A1", "B1", "C1", "D1", "E1"}) {
    // A mixed E ends early.
    const bool is_short = top[0] == 'E' && mix.blanks > 0;
    sheet.fill(top, random_column(random, sheet, is_short ? rows / 2 : rows + 50, mix));
  }
}

CompileOptions dialect_for(int seed) {
  return {seed % 4 == 3 ? Dialect::open_document() : Dialect::excel()};
}

TEST(RandomFormulas, GiveTheBitsOfTheGeneralEvaluatorInTheInterpreter) {
  for (int seed = 0; seed < 1500; ++seed) {
    Sheet sheet;
    fill_randomly(sheet, seed, seed % 3 == 0 ? Mix{.outliers = 10} : mixed);
    sheet.set_chunk_rows(seed % 5 == 0 ? 97 : max_rows);
    const std::string formula = "=" + FormulaMaker(seed).expression(1 + seed % 4);
    const Group group = group_of(formula, "H5", rows, dialect_for(seed));
    const Calculated cpu = calculate(group, sheet, Backend::cpu);
    EXPECT_EQ(cpu.outcome.backend, Backend::cpu);
    ASSERT_TRUE(agree(calculate(group, sheet, Backend::reference), cpu)) << seed << ": " << formula;
  }
}

// A batch is fused, so that one build checks several formulas.
TEST(RandomFormulas, GiveTheBitsOfTheInterpreterInKernels) {
  int in_kernels = 0;
  for (int seed = 0; seed < 12; ++seed) {
    Sheet sheet;
    fill_randomly(sheet, seed, seed % 3 == 0 ? Mix{.outliers = 10} : mixed);
    FormulaMaker maker(5000 + seed);
    std::vector<std::string> formulas;
    std::vector<Group> groups;
    for (const char* top : {"H5", "I5", "J5", "K5", "L5", "M5", "N5", "O5"}) {
      formulas.push_back("=" + maker.expression(2));
      groups.push_back(group_of(formulas.back(), top, rows, dialect_for(seed)));
    }
    const std::vector<Calculated> cpu = calculate(groups, sheet, {Backend::cpu});
    const std::vector<Calculated> device = calculate(groups, sheet, {Backend::opencl});
    for (std::size_t i = 0; i < groups.size(); ++i) {
      ASSERT_EQ(device[i].outcome.fallback_reason, "") << device[i].outcome.build_log;
      EXPECT_TRUE(agree(cpu[i], device[i])) << formulas[i];
      EXPECT_TRUE(agree(calculate(groups[i], sheet, Backend::reference), device[i])) << formulas[i];
      in_kernels += device[i].outcome.backend == Backend::opencl ? 1 : 0;
    }
  }
  // The others end in text or in the general evaluator.
  EXPECT_GE(in_kernels, 80);
}

TEST(RandomFormulas, GiveTheSameBitsAcrossARow) {
  Sheet sheet;
  Random random(1);
  for (int column = 0; column < 220; ++column) {
    for (int row = 0; const Value value : random_column(random, sheet, 62, mixed)) {
      sheet.set({0, row++, column}, value);
    }
  }
  for (int seed = 0; seed < 300; ++seed) {
    const std::string formula = "=" + FormulaMaker(seed).expression(1 + seed % 3);
    if (formula.find("C:C") != std::string::npos) continue;
    const Group group = group_of(formula, "F70", 200, dialect_for(seed), Direction::across);
    ASSERT_TRUE(
        agree(calculate(group, sheet, Backend::reference), calculate(group, sheet, Backend::cpu)))
        << formula;
  }
}

// A short span may go to the general evaluator while the whole group has a plan.
TEST(RandomFormulas, OneCellHasTheBitsThatItHasInALongGroup) {
  Sheet sheet;
  fill_randomly(sheet, 3, {.blanks = 40, .texts = 40});
  for (const char* formula :
       {"=SUM(A5:A104)", "=SUM(B5,$A$1:$A$99)", "=SUM($A$1:$A$99)/B5", "=STDEV($A$1:A50)",
        "=SUMIF($A$1:$A$99,\">\"&B5,$C$1:$C$99)", "=COUNTIF($A$1:$A$99,\">\"&B5)",
        "=MAX(A5:A104)-MEDIAN(B5:B104)", "=SUMPRODUCT(A5:A104,B5:B104)", "=RANK(A5,$A$1:$A$300)",
        "=SUM(B5,INDEX($A$1:$B$99,0,1))", "=PERCENTILE(A5:A104,0.3)"}) {
    const Calculated whole = calculate(group_of(formula, "H5", rows), sheet, Backend::cpu);
    Group cell = group_of(formula, "H5", 1);
    for (int i = 0; i < 40; ++i, ++cell.first.row) {
      ASSERT_EQ(calculate(cell, sheet, Backend::cpu).values[0], whole.values[i]) << formula;
    }
  }
}

TEST(RandomFormulas, OneCellHasTheBitsThatItHasInAGroupThatReadsItself) {
  Sheet sheet;
  fill_randomly(sheet, 3, {});
  for (const char* formula : {"=AVERAGE(H101:H150)+A200", "=SUM(A200:A290)+H201*0",
                              "=SUM(A200:A290)+COUNTIF(H$1:H199,\">0\")"}) {
    sheet.fill("H1", std::vector<double>(400, 0.1));
    const Calculated whole = calculate(group_of(formula, "H200", 100), sheet, Backend::cpu);
    sheet.fill("H200", whole.values);
    Group cell = group_of(formula, "H200", 1);
    for (int i = 0; i < 100; ++i, ++cell.first.row) {
      ASSERT_EQ(calculate(cell, sheet, Backend::cpu).values[0], whole.values[i]) << formula;
    }
  }
}

TEST(RandomFormulas, ShortRangesKeepTheirOrderWhenTheOperatorIsInACell) {
  Sheet sheet;
  fill_randomly(sheet, 3, {});
  for (int row = 0; row < rows; ++row) {
    sheet.set({0, row, 6}, sheet.intern(">" + std::to_string(row % 40 - 20)));
  }
  const Group group = group_of("=SUMIF($B$1:$B$20,G1,$A$1:$A$20)", "H1", rows);
  EXPECT_TRUE(
      agree(calculate(group, sheet, Backend::reference), calculate(group, sheet, Backend::cpu)));
}

TEST(RandomFormulas, TotalsAgreeOverEveryShapeOfRange) {
  Sheet sheet;
  Random random(2);
  sheet.fill("A1", random_column(random, sheet, 600, {.blanks = 80, .texts = 80, .errors = 2}));
  sheet.fill("B1", random_column(random, sheet, 650, {.booleans = 40}));
  // In the last, the ends pass each other.
  for (const std::string range : {"$A$1:$B$500", "$A$5:A5", "B5:B$800", "A5:A104", "A5:B$300"}) {
    const std::string formula = "=SUM(" + range + ")+AVERAGE(" + range + ")+MIN(" + range +
                                ")*MAX(" + range + ")+COUNT(" + range + ")+COUNTIF(" + range +
                                ",B5)";
    EXPECT_TRUE(back_ends_agree(group_of(formula, "H5", rows), sheet, {.tolerance = 1e-11}))
        << formula;
  }
}

}  // namespace
}  // namespace filldown::test
