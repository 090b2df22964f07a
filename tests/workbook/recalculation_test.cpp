#include <gtest/gtest.h>

#include <random>

#include "filldown/workbook.hpp"
#include "workbook/calculator.hpp"
#include "workbook/relative_text.hpp"

namespace filldown::workbook {
namespace {

constexpr Recalculation on_cpu{.backend = Backend::cpu};

/// An area of the first sheet, such as `A1:B2`.
Area area(std::string_view text) {
  const auto range = std::get<Reference>(parse(text)->front().item);
  return {0, range.top.index, range.left.index, range.bottom.index - range.top.index + 1,
          range.right.index - range.left.index + 1};
}
Cell at(std::string_view text) { return first_cell(area(text)); }

class Book : public testing::Test {
 protected:
  Book() { EXPECT_TRUE(book.add_sheet("Data")); }

  void set(std::string_view cells, const CellValue& value) {
    for_each_cell(area(cells), [&](Cell cell) { ASSERT_FALSE(book.set_value(cell, value)); });
  }
  /// `text` is the formula of the first cell.
  void fill(std::string_view cells, std::string_view text, bool spills = false) {
    std::string form;
    std::vector<MovingPart> parts;
    find_moving_parts(text, {.cell = at(cells)}, parts);
    append_relative_form(text, parts, form);
    for_each_cell(area(cells), [&](Cell cell) {
      ASSERT_FALSE(book.set_formula(cell, text_at(form, cell), spills));
    });
  }
  Report recalculate() { return book.recalculate(engine, on_cpu); }
  CellValue get(std::string_view cell) const { return book.value(at(cell)); }
  double number(std::string_view cell) const { return std::get<double>(get(cell)); }

  Engine engine;
  Workbook book;
};

TEST_F(Book, CalculatesGroupsInTheOrderOfTheirReferences) {
  fill("A1", "=SUM(B1:B2000)");
  fill("B1:B2000", "=C1+1");
  fill("C1:C2000", "=D1*2");
  set("D1:D2000", 3.0);
  fill("F1:K1", "=E1+$A$1");
  std::uint64_t progress = 0;
  const Report report = book.recalculate(engine, on_cpu, [&](auto done, auto total) {
    EXPECT_EQ(total, 4007);
    progress = done;
  });
  EXPECT_EQ(number("K1"), 6 * 14000);
  EXPECT_EQ(report.groups.size(), 4);
  EXPECT_EQ(report.cpu_cells, 4007);
  EXPECT_EQ(progress, 4007);
  EXPECT_EQ(book.address(report.groups.back().area), "Data!F1:K1");
  EXPECT_EQ(report.groups.back().formula, "=E1+$A$1");
  EXPECT_EQ(recalculate().cpu_cells, 0);
}

TEST_F(Book, JoinsFormulasThatDifferOnlyInSpelling) {
  fill("B1:B2", "=A1+1");
  fill("B3", "= a3 + 1");
  EXPECT_EQ(book.explain(engine).size(), 1);
}

TEST_F(Book, OneTextOnTwoSheetsReadsTheCellsOfEach) {
  ASSERT_TRUE(book.add_sheet("Other"));
  for (const std::int32_t sheet : {0, 1}) {
    ASSERT_FALSE(book.set_value({sheet, 0, 0}, 1.0 + sheet));
    ASSERT_FALSE(book.set_formula({sheet, 0, 1}, "=A1*10+SHEET()"));
    ASSERT_FALSE(book.set_formula({sheet, 0, 2}, "=Other!A1+A1"));
  }
  recalculate();
  EXPECT_EQ(number("B1"), 11);
  EXPECT_EQ(number("C1"), 3);
  EXPECT_EQ(book.value({1, 0, 1}), CellValue(22.0));
  EXPECT_EQ(book.value({1, 0, 2}), CellValue(4.0));
}

TEST_F(Book, LaterFormulasReadComputedText) {
  set("A1:A3", "a");
  fill("B1:B3", "=A1&\"b\"");
  fill("C1:C3", "=B1&B1");
  recalculate();
  EXPECT_EQ(get("C3"), CellValue("abab"));
}

TEST_F(Book, AnEditRecalculatesOnlyTheSpansThatReadIt) {
  set("A1:A5000", 1.0);
  fill("B1:B5000", "=A1*2");
  fill("C3:C5000", "=SUM(B1:B3)");
  fill("D2:D5000", "=D1+A2");
  recalculate();
  set("A4000", 2.0);
  EXPECT_EQ(recalculate().cpu_cells, 1 + 3 + 1001);
  EXPECT_EQ(number("C4002"), 8);
  EXPECT_EQ(number("D5000"), 5000);
}

TEST_F(Book, RandomEditsGiveTheValuesOfAFullRecalculation) {
  set("A1:A40", 1.0);
  fill("B2:B40", "=A2+C1");
  fill("C2:C40", "=B2/2+SUM(A$1:A2)");
  fill("D1:D39", "=D2+SUM(C1:C$40)");
  fill("F1:Z1", "=E1+D1");
  fill("F2:Z2", "=SUM($F1:F1)");
  fill("E5", "=SUM(F1:Z2,A1:D40)");
  std::mt19937 random(3);
  for (int step = 0; step < 40; ++step) {
    recalculate();
    const Cell edited{0, static_cast<int>(random() % (step % 2 ? 40 : 2)),
                      static_cast<int>(random() % (step % 2 ? 4 : 26))};
    ASSERT_FALSE(step % 3 ? book.set_value(edited, 1.0 * step) : book.set_formula(edited, "=7"));
    recalculate();
    std::vector<CellValue> values;
    for_each_cell(area("A1:Z40"), [&](Cell cell) { values.push_back(book.value(cell)); });
    ASSERT_TRUE(book.add_sheet("Makes all dirty " + std::to_string(step)));
    ASSERT_GT(recalculate().cpu_cells, 100);
    auto value = values.begin();
    for_each_cell(area("A1:Z40"), [&](Cell cell) { EXPECT_EQ(book.value(cell), *value++); });
  }
}

TEST_F(Book, ALongChainOfDistinctFormulasNeedsNoRecursion) {
  constexpr int rows = 30'000;
  for (int row = 0; row < rows; ++row) {
    ASSERT_FALSE(book.set_formula({0, row, 0}, "=$A$" + std::to_string(row + 2) + "+1"));
  }
  fill("B1", "=MAX(A:A)");
  recalculate();
  EXPECT_EQ(number("B1"), rows);
}

TEST_F(Book, IndependentGroupsGiveTheSameValuesOnSeveralThreads) {
  for (int row = 0; row < 3000; ++row) {
    ASSERT_FALSE(book.set_formula({0, row, 0}, "=$C$1&" + std::to_string(row)));
  }
  set("C1", "n");
  book.recalculate(engine, on_cpu, {}, 4);
  for (int row = 0; row < 3000; ++row) {
    ASSERT_EQ(book.value({0, row, 0}), CellValue("n" + std::to_string(row)));
  }
}

TEST_F(Book, ReportsACycleWithItsCellsAndCalculatesTheRest) {
  fill("A1:A2000", "=B1+1");
  fill("B1:B2000", "=C1+1");
  fill("C5", "=A5");
  fill("D1:D2000", "=A1*2");
  const Report report = recalculate();
  ASSERT_EQ(report.cycles.size(), 1);
  EXPECT_EQ(report.cycles[0].areas, (std::vector{area("A5"), area("B5"), area("C5")}));
  EXPECT_EQ(get("A5"), CellValue(Error::na));
  EXPECT_EQ(get("D5"), CellValue(Error::na));
  EXPECT_EQ(number("D6"), 4);

  set("C5", 1.0);
  EXPECT_TRUE(recalculate().cycles.empty());
  EXPECT_EQ(number("D5"), 6);
}

TEST_F(Book, ACellThatIsNamedButNotReadClosesNoCycle) {
  set("A1", true);
  fill("B1", "=IF(A1,5,B1)");
  fill("B2", "=AREAS((B1:B3,A1))");
  fill("C1:C2000", "=IF($A$1,ROW(),D1)");
  fill("D1:D2000", "=CHOOSE(1+$A$1,7,C1*2)");
  fill("C9", "=D9");
  const Report report = recalculate();
  EXPECT_EQ(number("B1"), 5);
  EXPECT_EQ(number("B2"), 2);
  EXPECT_EQ(number("D2000"), 4000);
  ASSERT_EQ(report.cycles.size(), 1);
  EXPECT_EQ(report.cycles[0].areas, (std::vector{area("C9"), area("D9")}));

  set("A1", false);
  EXPECT_EQ(recalculate().cycles.size(), 1);
  EXPECT_EQ(number("C2000"), 7);
}

TEST_F(Book, ALookupMayStandInALineOfItsTableThatItDoesNotRead) {
  fill("A1:A100", "=ROW()");
  fill("C1:C100", "=A1*10");
  fill("B1:B100", "=VLOOKUP(101-A1,$A:$C,3,FALSE)");
  fill("E2", "=HLOOKUP(10,C1:E3,3,FALSE)");
  EXPECT_TRUE(recalculate().cycles.empty());
  EXPECT_EQ(number("B1"), 1000);
  EXPECT_EQ(number("B100"), 10);
  EXPECT_EQ(number("E2"), 30);

  set("E1", 7.0);
  fill("E2", "=HLOOKUP(7,C1:E3,2,FALSE)");
  EXPECT_EQ(recalculate().cycles.size(), 1);
}

TEST_F(Book, CellsThatOnlyNameEachOtherAreCalculatedBesideATrueCycle) {
  fill("A1:A3", "=IF(C1,B1,1)");
  fill("B1:B3", "=A1+1");
  set("C2", true);
  EXPECT_EQ(recalculate().cycles.size(), 1);
  EXPECT_EQ(number("B3"), 2);
}

TEST_F(Book, FormulaTextFollowsAnEdit) {
  fill("A1", "=FORMULATEXT(B1)");
  fill("A2", "=ISFORMULA(B1)");
  fill("A3", "=FORMULATEXT(A3)");
  recalculate();
  fill("B1", "=1+2");
  EXPECT_TRUE(recalculate().cycles.empty());
  EXPECT_EQ(get("A1"), CellValue("=1+2"));
  EXPECT_EQ(get("A2"), CellValue(true));
  EXPECT_EQ(get("A3"), CellValue("=FORMULATEXT(A3)"));
}

TEST_F(Book, ASpillThatMovesAColumnLeavesItsOtherResultsIntact) {
  fill("A2", "=SEQUENCE(5000,2)", true);
  fill("B1", "=\"b\"&1");
  recalculate();
  EXPECT_EQ(get("B1"), CellValue("b1"));
  EXPECT_EQ(number("B5001"), 10000);
}

TEST_F(Book, ReadsTrimReferencesAsSaved) {
  set("A3:A4", 1.0);
  fill("B1",
       "=ROWS(_xlfn._TRO_ALL(A1:A9))&ROWS(_xlfn._TRO_LEADING(A1:A9))&ROWS(_TRO_TRAILING(A:A))");
  recalculate();
  EXPECT_EQ(get("B1"), CellValue("274"));
}

TEST_F(Book, AColumnThatSumsItselfIsOneCycle) {
  fill("A1:A3000", "=SUM(A:A)");
  fill("B1:B3000", "=A1+1");
  const Report report = recalculate();
  ASSERT_EQ(report.cycles.size(), 1);
  EXPECT_EQ(report.cycles[0].areas, std::vector{area("A1:A3000")});
  EXPECT_EQ(get("B3000"), CellValue(Error::na));
}

TEST_F(Book, CalculatesFirstWhatIndirectAndOffsetReach) {
  fill("A1", "=INDIRECT(\"D9\")");
  fill("B1", "=A1+1");
  fill("C1:C9", "=1+1");
  fill("D2:D9", "=OFFSET(C2,-1,1)+C2");
  fill("E1", "=INDIRECT(\"E1\")");
  const Report report = recalculate();
  EXPECT_EQ(number("B1"), 17);
  ASSERT_EQ(report.cycles.size(), 1);
  EXPECT_EQ(report.cycles[0].areas, std::vector{area("E1")});
  set("C9", 3.0);
  recalculate();
  EXPECT_EQ(number("B1"), 18);
}

TEST_F(Book, AComputedRangeFollowsTheCellsThatItReallyReads) {
  // The cells that they read come later, and are not named.
  const std::vector<const char*> formulas = {"=SUMIF($H$2:$H$201,8,OFFSET($J$1,1,0))",
                                             "=SUMIF(INDIRECT(\"H2:H201\"),8,$J$2)",
                                             "=SUMIF($H$2:$H$201,$H$2,INDEX($J$1:$J$2,2))",
                                             "=SUMIF($H$2:$H$201,H2,IF($H$2,$J$2,0))",
                                             "=SUMIF($H$2:INDEX($H:$H,201),H2,$J$2)",
                                             "=SUMIF($M$1#,H2,$J$2)",
                                             "=LET(v,$J$2,SUMIF($H$2:$H$201,H2,v))",
                                             "=LAMBDA(k,v,SUMIF(k,8,v))($H$2:$H$201,$J$2)",
                                             "=LAMBDA(from,last,SUM(from:last))($J$2,$J$201)",
                                             "=SUM($J$2:IFERROR(1/0,$J$201))",
                                             "=LOOKUP(H2,$H$2:$H$201,INDEX($J$2:$K$3,0,1))+398"};
  set("H2:H201", 8.0);
  set("L2:L201", 1.0);
  fill("J2:J201", "=L2*2");
  fill("M1", "=H2:H201", true);
  for (const char* formula : formulas) {
    set("L200:L201", 1.0);
    fill("A2:A101", formula);
    recalculate();
    EXPECT_EQ(get("A101"), CellValue(400.0)) << formula;
    set(std::string_view(formula).starts_with("=LOOKUP") ? "L201" : "L200", 2.0);
    recalculate();
    EXPECT_EQ(get("A2"), CellValue(402.0)) << formula;
  }
}

TEST_F(Book, AResultRangeTakesAShapeThatChangesAlongAGroup) {
  set("H1:H300", 1.0);
  fill("J1:J300", "=ROW()");
  fill("A1:A100", "=SUMIF(H$1:H1,1,J1)");
  fill("B1:B100", "=SUMIF(H1:H$100,1,J$1)");
  set("L400:DZ401", 1.0);
  fill("L402:DZ402", "=SUMIF($L$400:$DZ$400,L400,IF(1,$L$401))");
  recalculate();
  EXPECT_EQ(number("A100"), 14950);
  EXPECT_EQ(number("B98"), 6);
  EXPECT_EQ(number("DZ402"), 119);
  set("J199", 0.0);
  recalculate();
  EXPECT_EQ(number("A100"), 14950 - 199);
}

TEST_F(Book, AComputedCriterionMayReadFormulasBesideItsDatabase) {
  fill("A1", "=DSUM(C1:C201,1,F1:F2)");
  set("C1", "n");
  set("C2:C201", 1.0);
  fill("F2", "=H2>100");
  set("H2", 0.0);
  fill("H3:H201", "=ROW()");
  recalculate();
  EXPECT_EQ(get("A1"), CellValue(101.0));
}

TEST_F(Book, ASpillGrowsShrinksAndIsBlocked) {
  fill("A1", "=SUM(C2:C9)");
  set("B1", true);
  fill("C1", "=IF(B1,{1;2;3},{4;5})", true);
  recalculate();
  EXPECT_EQ(number("A1"), 5);

  set("C3", 10.0);
  recalculate();
  EXPECT_EQ(get("C1"), CellValue(Error::spill));
  EXPECT_EQ(number("A1"), 10);

  set("C3", {});
  recalculate();
  EXPECT_EQ(number("C3"), 3);

  set("B1", false);
  recalculate();
  EXPECT_EQ(get("C3"), CellValue());
  EXPECT_EQ(number("C2"), 5);

  set("C1", 0.0);
  recalculate();
  EXPECT_EQ(number("A1"), 0);
}

TEST_F(Book, RefusesBadEditsAndChangesNothing) {
  set("A1", 1.0);
  EXPECT_TRUE(book.set_formula(at("A1"), "=1+"));
  EXPECT_TRUE(book.set_value(at("A1"), std::numeric_limits<double>::infinity()));
  EXPECT_TRUE(book.set_value({1, 0, 0}, 1.0));
  EXPECT_TRUE(book.set_value({0, max_rows, 0}, 1.0));
  EXPECT_FALSE(book.add_sheet("DATA"));
  EXPECT_EQ(number("A1"), 1);
}

TEST_F(Book, ReadsTheAddressesThatItWrites) {
  const Cell cell{*book.add_sheet("Q1 Bob's"), 9, 27};
  EXPECT_EQ(book.address(area_of(cell)), "'Q1 Bob''s'!AB10");
  EXPECT_EQ(*book.find_cell(book.address(area_of(cell))), cell);
  EXPECT_FALSE(book.find_cell("Missing!A1"));
  EXPECT_FALSE(book.find_cell("A1:A2"));
}

/// What only a file can hold.
class Loaded : public testing::Test {
 protected:
  Loaded() { model.add_sheet("Data"); }

  FormulaId define(std::string_view cell, std::string_view text) {
    return model.define_formula(at(cell), text, Notation::a1);
  }
  void load(std::string_view cell, std::string_view text) {
    model.load_formula(at(cell), define(cell, text));
  }
  Report recalculate() { return Calculator(model.contents()).recalculate(engine, on_cpu, {}); }
  Value get(std::string_view cell) const { return model.value(at(cell)); }

  Engine engine;
  Model model;
};

TEST_F(Loaded, AFormulaThatCannotBeCalculatedKeepsItsValueAndIsNamed) {
  load("A1", "=MYMACRO(1)");
  load("A2", "=1+");
  model.load_formula(at("A3"), model.define_uncalculable("", "its text is lost"));
  for_each_cell(area("A1:A3"), [&](Cell cell) { model.load_value(cell, Value::of_number(2)); });
  load("A4", "=SUM(A1:A3)");
  const Report report = recalculate();
  EXPECT_EQ(get("A4").number, 6);
  ASSERT_EQ(report.warnings.size(), 3);
  EXPECT_EQ(report.warnings[0].formula, "=MYMACRO(1)");
  EXPECT_EQ(report.warnings[2].area, area("A3"));
  EXPECT_EQ(report.warnings[2].reason, "its text is lost");
  EXPECT_EQ(model.changed_cells(0), std::vector{at("A4")});
}

TEST_F(Loaded, AWarningNamesAllOfAnArrayFormula) {
  model.load_array({area("B2:D5"), define("B2", "=MYMACRO()")});
  EXPECT_EQ(recalculate().warnings.at(0).area, area("B2:D5"));
}

TEST_F(Loaded, AFixedArrayFormulaFillsItsArea) {
  load("A1", "=C2");
  model.load_array({area("B1:D2"), define("B1", "={1,2}*2"), ArrayKind::fixed});
  recalculate();
  EXPECT_EQ(get("A1").number, 4);
  EXPECT_EQ(get("D1"), Value::of_error(Error::na));
  EXPECT_EQ(model.state(at("C2")).role, CellState::Role::spilled);
}

TEST_F(Loaded, IteratesCyclesWhenAsked) {
  model.set_iteration({.enabled = true, .max_steps = 60, .max_change = 1e-9});
  load("A1", "=B1/2+1");
  load("B1", "=A1");
  load("C1", "=C1+1");
  load("D1", "=A1+C1");
  const Report report = recalculate();
  EXPECT_NEAR(get("D1").number, 62, 1e-8);
  ASSERT_EQ(report.cycles.size(), 2);
  EXPECT_TRUE(report.cycles[0].iterated);
}

TEST_F(Loaded, ALimitOfIterationThatTheHostLeavesAloneIsTheFiles) {
  model.set_iteration({.enabled = true, .max_steps = 5, .max_change = 1e-9});
  load("A1", "=A1/2+1");
  Calculator(model.contents()).recalculate(engine, {.backend = Backend::cpu, .max_steps = 60}, {});
  EXPECT_NEAR(get("A1").number, 2, 1e-8);
}

TEST_F(Loaded, OneTextOnTwoSheetsUsesTheNamesOfEach) {
  model.add_sheet("Other");
  for (const std::int32_t sheet : {0, 1}) {
    model.add_name({.name = "Own", .sheet = sheet, .definition = {sheet == 0 ? "1" : "2"}});
    model.add_name({.name = "Plus", .definition = {"LAMBDA(x,x+Own)"}});
    for (std::int32_t row = 0; const char* text : {"=Own", "=Plus(10)"}) {
      const Cell cell{sheet, row++, 0};
      model.load_formula(cell, model.define_formula(cell, text, Notation::a1));
    }
  }
  recalculate();
  EXPECT_EQ(get("A1").number, 1);
  EXPECT_EQ(get("A2").number, 11);
  EXPECT_EQ(model.value({1, 0, 0}).number, 2);
  EXPECT_EQ(model.value({1, 1, 0}).number, 12);
}

TEST_F(Loaded, ResolvesNamesTablesAndHiddenRows) {
  model.add_name({.name = "Größe", .definition = {"10"}});
  model.add_name({.name = "GRÖßE", .sheet = 0, .definition = {"20"}});
  model.add_name({.name = "OnTheLeft", .definition = {"Data!XFD1"}});
  model.add_table("Sales", {.area = area("A1:B3"), .columns = {"Price", "Total"}});
  model.set_row_state(0, 2, 1, Resolver::RowState::hidden);
  for_each_cell(area("A2:A3"), [&](Cell cell) { model.load_value(cell, Value::of_number(3)); });
  load("B2", "=Sales[[#This Row],[Price]]*größe");
  load("B3", "=OnTheLeft+1");
  load("B4", "=SUM(sales[Total])");
  load("B5", "=subtotal(9,B2:B4)");
  recalculate();
  EXPECT_EQ(get("B4").number, 64);
  EXPECT_FALSE(model.resolver().is_subtotal(at("B4")));
  EXPECT_TRUE(model.resolver().is_subtotal(at("B5")));
  EXPECT_EQ(model.resolver().row_state(0, 1), Resolver::RowState::visible);
  EXPECT_EQ(model.resolver().row_state(0, 2), Resolver::RowState::hidden);
}

}  // namespace
}  // namespace filldown::workbook
