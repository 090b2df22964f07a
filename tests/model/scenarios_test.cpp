#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "filldown/geometry.hpp"
#include "model/running.hpp"
#include "workbook/sandbox.hpp"

namespace filldown::model_test {
namespace {

class Scenarios : public testing::Test {
 protected:
  Expected<CompiledModel> compile(Workbook& book, const char* inputs, const char* outputs,
                                  const Recalculation& recalculation = {}) {
    return book.compile(engine, std::vector{*book.find_area(inputs)},
                        std::vector{*book.find_area(outputs)}, recalculation);
  }

  Engine engine{{.cache_dir = ""}};
};

/// Inputs in A1:A3, and formulas of every awkward kind in B1:D5 that may read any of those.
Entries random_entries(std::mt19937& random) {
  const std::vector<std::string> forms = {"=?+?",
                                          "=?*0.5+?/4",
                                          "=?/?",
                                          "=?-RAND()",
                                          "=IF(?>1,?,?)",
                                          "=IFERROR(?,7)",
                                          "=?&\"x\"",
                                          "=LEN(?)",
                                          "=SUM(?:?)/9",
                                          "=OFFSET(A1,MOD(A2,5),MOD(A1,4))",
                                          "=INDIRECT(\"?\")",
                                          "@SEQUENCE(1+MOD(A1,3))+?",
                                          "=IF(A2>2,MYMACRO(?),?)",
                                          "=MULTIPLE.OPERATIONS(?,$A$2,?)",
                                          "=A1+1",
                                          "=A2*A3",
                                          "2",
                                          "",
                                          ""};
  Entries entries = {{"A1", "1"}, {"A2", "2"}, {"A3", "=A1+A2"}};
  // Most models have only some of the kinds, or nearly every cell would be an error.
  std::vector<std::string> chosen(forms.end() - 5, forms.end());
  std::sample(forms.begin(), forms.end(), std::back_inserter(chosen), 6, random);
  const auto address = [](unsigned place) {
    return std::string{static_cast<char>('A' + place / 5), static_cast<char>('1' + place % 5)};
  };
  for (unsigned place = 5; place < 20; ++place) {
    std::string typed = chosen[random() % chosen.size()];
    for (std::size_t at = typed.find('?'); at != std::string::npos; at = typed.find('?')) {
      typed.replace(at, 1, address(random() % (random() % 4 == 0 ? 20 : place)));
    }
    if (!typed.empty()) entries.emplace_back(address(place), typed);
  }
  return entries;
}

TEST_F(Scenarios, EachHasTheBitsOfSetRecalculateAndRead) {
  const Row values = {0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 2.5, "3", "x", Error::na, CellValue()};
  std::size_t compared = 0;
  std::uint64_t in_lanes = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto entries = random_entries(random);
    SCOPED_TRACE(testing::PrintToString(entries));
    Recalculation settings = {.backend = Backend::cpu,
                              .cycles = seed % 4 == 0 ? Cycles::keep : Cycles::iterate};
    const auto as_compiled = [&, at_first = settings] {
      Workbook book = book_of(entries);
      if (seed % 3 == 0) book.recalculate(engine, at_first);
      return book;
    };
    std::vector<Row> scenarios(6);
    for (Row& row : scenarios) {
      while (row.size() < 3) row.push_back(values[random() % values.size()]);
    }
    Workbook original = as_compiled();
    const auto model = compile(original, "A1:A3", seed % 2 == 0 ? "D4:D5" : "C1:D5", settings);
    const Ran ran = run(*model, scenarios, {.first = 10, .seed = seed, .threads = 2});
    in_lanes += ran.outcome.scenarios.cpu;

    settings.seed = seed;
    for (std::size_t k = 0; k < scenarios.size(); ++k) {
      settings.number = 10 + k;
      Row expected =
          set_recalculate_and_read(engine, as_compiled(), *model, scenarios[k], settings);
      if (std::ranges::count(ran.outcome.unsettled, settings.number) > 0) {
        expected.assign(expected.size(), Error::num);
      } else {
        ++compared;
      }
      ASSERT_EQ(ran.rows[k], expected) << k << ": " << testing::PrintToString(scenarios[k]);
    }
  }
  EXPECT_GT(compared, 1400);
  EXPECT_GT(in_lanes, 600);
}

TEST_F(Scenarios, AnErrorStaysInItsScenarioAndTheWorkbookIsLeftAlone) {
  Workbook book = book_of({{"A1", "=9"}, {"B1", "=1/A1"}, {"C1", "=A1&\"!\""}});
  const auto model = compile(book, "A1", "B1:C1");
  ASSERT_FALSE(book.set_formula(*book.find_cell("B1"), "=5"));
  const Ran ran = run(*model, {{2.0}, {0.0}, {4.0}});
  EXPECT_EQ(ran.rows, (std::vector<Row>{{0.5, "2!"}, {Error::div0, "0!"}, {0.25, "4!"}}));
  EXPECT_EQ(ran.outcome.scenarios.cpu, 3);
  EXPECT_EQ(book.formula({}), "=9");
}

TEST_F(Scenarios, OneThatDoesNotConvergeIsMarkedAndHasNoNumbers) {
  Workbook book = book_of({{"B1", "=1+A1*B1"}, {"C1", "=IFERROR(B1,0)"}, {"D1", "=D1+1"}});
  const auto model = compile(book, "A1", "C1", {.cycles = Cycles::iterate});
  const Ran ran = run(*model, {{0.5}, {1.0}, {0.5}}, {.first = 7, .threads = 1});
  EXPECT_EQ(ran.outcome.unsettled, std::vector<std::uint64_t>{8});
  EXPECT_EQ(ran.rows[1], Row{Error::num});
  EXPECT_NEAR(std::get<double>(ran.rows[0][0]), 2, 0.01);
  EXPECT_EQ(ran.rows[2], ran.rows[0]);
}

TEST_F(Scenarios, ACycleThatHadNotConvergedBeforeMarksThemAll) {
  Workbook book = book_of({{"B1", "=B1+1"}, {"C1", "=A1+B1"}});
  book.recalculate(engine, {.cycles = Cycles::iterate});
  const auto model = compile(book, "A1", "C1", {.cycles = Cycles::iterate});
  EXPECT_EQ(run(*model, {{1.0}, {2.0}}, {.threads = 1}).outcome.unsettled.size(), 2);
}

TEST_F(Scenarios, OnlyWhatTheOutputsNeedIsWarnedOf) {
  Workbook book = book_of({{"B1", "=MYMACRO(A1)"}, {"C1", "=IFERROR(B1,0)"}, {"D1", "=A1"}});
  EXPECT_TRUE(run(*compile(book, "A1", "D1"), {{1.0}}).outcome.warnings.empty());
  const Ran ran = run(*compile(book, "A1", "C1"), {{1.0}, {2.0}});
  EXPECT_EQ(ran.rows[1], Row{Error::na});
  ASSERT_EQ(ran.outcome.warnings.size(), 1);
  EXPECT_EQ(ran.outcome.warnings[0].formula, "=MYMACRO(A1)");
}

TEST_F(Scenarios, OffsetMayFindAnyFormulaThatDoesNotVary) {
  Workbook book = book_of({{"A1", "0"}, {"C1:C9", "=ROW()*10"}, {"B1", "=OFFSET(D1,A1,-1)"}});
  ASSERT_FALSE(book.enter({*book.find_area("C4")}, "=7*6"));
  const Ran ran = run(*compile(book, "A1", "B1"), {{3.0}, {8.0}});
  EXPECT_EQ(ran.rows, (std::vector<Row>{{42.0}, {90.0}}));
  EXPECT_EQ(ran.outcome.scenarios.cpu, 2);
}

TEST_F(Scenarios, AResultRangeReachesTheInputsThatItDoesNotName) {
  for (const char* formula : {"=SUMIF(C1:C9,1,OFFSET(D1,0,0))", "=SUMIF(INDIRECT(\"C1:C9\"),1,D1)",
                              "=SUMIF(C1:C9,1,INDEX(D1:D2,1))", "=SUMIF(C1:INDEX(C1:C9,9),1,D1)",
                              "=LET(v,D1,SUMIF(C1:C9,1,v))"}) {
    Workbook book =
        book_of({{"A1", "0"}, {"B1", formula}, {"C1:C9", "1"}, {"D1:D8", "=2"}, {"D9", "=A1*2"}});
    const Ran ran = run(*compile(book, "A1", "B1"), {{3.0}, {8.0}});
    EXPECT_EQ(ran.rows, (std::vector<Row>{{22.0}, {32.0}})) << formula;
    EXPECT_EQ(ran.outcome.scenarios.cpu, 2) << formula;
  }
}

TEST_F(Scenarios, AnInputThatIsBlankInTheWorkbookCountsInEachScenario) {
  Workbook book = book_of({{"A1", "10"},
                           {"A2", "20"},
                           {"B1", "=COUNT(A1:A9)"},
                           {"C1", "=AVERAGE(OFFSET(A1,0,0,B1,1))"}});
  const Ran ran = run(*compile(book, "A3", "C1"), {{90.0}});
  EXPECT_EQ(ran.rows[0], Row{40.0});
  EXPECT_EQ(ran.outcome.scenarios.cpu, 1);
}

TEST_F(Scenarios, AnInputBlocksASpillThatWasNeverCalculated) {
  Workbook book = book_of({{"D1", "@SEQUENCE(3)"}, {"F1", "=SUM(D1:D3)"}});
  EXPECT_EQ(run(*compile(book, "D2", "F1"), {{3.0}, {CellValue()}}).rows,
            (std::vector<Row>{{Error::spill}, {6.0}}));
}

TEST_F(Scenarios, OnlyThoseThatSwitchACycleOffTakeTheSlowWay) {
  const Entries entries = {{"B1", "=IF(A1,C1/10,0)"}, {"C1", "=100+B1"}};
  const Recalculation settings = {.cycles = Cycles::iterate};
  Workbook book = book_of(entries);
  const auto model = compile(book, "A1", "C1", settings);
  const std::vector<Row> scenarios = {{1.0}, {0.0}, {2.0}, {"x"}};
  const Ran ran = run(*model, scenarios);
  EXPECT_EQ(ran.outcome.scenarios.recalculated, 2);
  for (std::size_t k = 0; k < scenarios.size(); ++k) {
    EXPECT_EQ(ran.rows[k],
              set_recalculate_and_read(engine, book_of(entries), *model, scenarios[k], settings));
  }
}

TEST_F(Scenarios, WhatIsQuickerOrSmallerAsABatchTakesTheSlowWay) {
  for (const auto& costly : Entries{{"C1:C500", "=SUMPRODUCT(($D$1:$D$500=D1)*$B$1:$B$500)"},
                                    {"C1", "@SEQUENCE(50000)*A1"}}) {
    Workbook book = book_of({{"B1:B500", "=$A$1*ROW()"}, costly, {"E1", "=SUM(C:C)"}});
    EXPECT_EQ(compile(book, "A1", "E1")->explain().obstacles.size(), 1) << costly.second;
  }
}

TEST_F(Scenarios, ASpillThatAConstantBlocksStaysInLanesAtThatSize) {
  Workbook book =
      book_of({{"A1", "3"}, {"D1", "@SEQUENCE(A1)"}, {"D3", "x"}, {"F1", "=SUM(D1:D3)"}});
  const Ran ran = run(*compile(book, "A1", "F1"), {{3.0}, {2.0}, {1.0}});
  EXPECT_EQ(ran.rows, (std::vector<Row>{{Error::spill}, {3.0}, {1.0}}));
  EXPECT_EQ(ran.outcome.scenarios.recalculated, 1);
}

TEST_F(Scenarios, OffsetIntoASteadySheetIsAGather) {
  const auto book = [] {
    Workbook made = book_of({});
    EXPECT_TRUE(made.add_sheet("Rates"));
    EXPECT_FALSE(
        made.enter({*made.find_area("Rates!A1:C4")}, "=IF(ROW()=4,\"x\",ROW()+COLUMN()/10)"));
    EXPECT_FALSE(made.enter({*made.find_area("B1")}, "=OFFSET(Rates!B2,A1,A2)"));
    return made;
  };
  const Row values = {0.0, -0.5,  -1.0, -2.0, 0.9999999999, 1.9,      2.0,
                      2e4, 1e300, "1",  "x",  true,         Error::na};
  std::vector<Row> scenarios;
  for (const CellValue& rows : values) {
    for (const CellValue& columns : values) scenarios.push_back({rows, columns});
  }
  Workbook original = book();
  const auto model = compile(original, "A1:A2", "B1");
  EXPECT_TRUE(model->explain().host_cells.empty());
  const Ran ran = run(*model, scenarios);
  for (std::size_t k = 0; k < scenarios.size(); ++k) {
    EXPECT_EQ(ran.rows[k], set_recalculate_and_read(engine, book(), *model, scenarios[k], {})) << k;
  }
}

TEST_F(Scenarios, AnExplanationNamesEachGroupOfHostCellsOnce) {
  Workbook book = book_of({{"B1:B5", "=SUBTOTAL(9,$A$1)+ROW()"}});
  const std::vector<Obstacle> cells = compile(book, "A1", "B1:B5")->explain().host_cells;
  ASSERT_EQ(cells.size(), 1);
  EXPECT_EQ(cells[0].area, *book.find_area("B1:B5"));
}

TEST_F(Scenarios, AWrongCallIsRefused) {
  Workbook book = book_of({{"B1", "=A1*2"}});
  const std::vector<Area> twice = {*book.find_area("A1:A2"), *book.find_area("A2")};
  EXPECT_EQ(book.compile(engine, twice, {}).diagnostic().message, "Data!A2 is an input twice");
  EXPECT_FALSE(book.compile(engine, {}, std::vector<Area>{{1, 0, 0, 1, 1}}));
  EXPECT_FALSE(compile(book, "A:B", "C1"));

  const auto model = compile(book, "A1", "B1");
  std::vector<double> numbers = {1};
  std::vector<Tag> tags = {Tag::text};
  std::vector<Results> results = {{numbers, tags}};
  const auto accepts = [&](const std::vector<InputColumn>& inputs, std::size_t count) {
    return static_cast<bool>(model->run(inputs, results, {.count = count}));
  };
  EXPECT_FALSE(accepts({}, 1));
  EXPECT_FALSE(accepts({{numbers}}, 2));
  EXPECT_FALSE(accepts({{numbers, tags}}, 1));
  EXPECT_FALSE(accepts({{std::vector{HUGE_VAL}}}, 1));
  EXPECT_TRUE(accepts({{std::vector{3.0}}}, 1));
  EXPECT_EQ(numbers[0], 6);
}

TEST_F(Scenarios, TheTextsOfASandboxDoNotPileUp) {
  workbook::Model model;
  model.add_sheet("Data");
  constexpr Cell output = {0, 0, 1};
  model.load_formula(output, model.define_formula(output, "\"n\"&A1", Notation::a1));
  workbook::Snapshot start = workbook::Calculator(model.contents()).snapshot({});
  ASSERT_FALSE(start.open_inputs(engine, {Cell()}));
  workbook::Sandbox sandbox(engine, start, {geometry::area_of(output)});
  for (int k = 0; k < 3000; ++k) {
    sandbox.calculate(std::vector{Value::of_number(k)}, nullptr, 0, 0);
    const workbook::Contents& contents = sandbox.contents();
    ASSERT_EQ(contents.texts.text(contents.grid.value(output).text_id()), "n" + std::to_string(k));
    ASSERT_LT(contents.texts.size(), 1100);
  }
}

TEST_F(Scenarios, ADataTableDoesNotMakeOtherCyclesIterateTwice) {
  const auto iterated = [&](const char* other) {
    Workbook book = book_of({{"A1", "1"}, {"B1", "=B1/2+OFFSET(A1,0,0)"}, {"C1", other}});
    book.recalculate(engine, {.backend = Backend::cpu, .cycles = Cycles::iterate});
    return book.value(*book.find_cell("B1"));
  };
  EXPECT_EQ(iterated("=MULTIPLE.OPERATIONS(A1,A2,A3)"), iterated("=1"));
}

TEST_F(Scenarios, ADataTableFollowsLaterEditsAndRestsOtherwise) {
  Workbook book = book_of({{"A1", "1"},
                           {"A2", "10"},
                           {"A3", "3"},
                           {"B1", "=A1*A2"},
                           {"C1", "=MULTIPLE.OPERATIONS(B1,A1,A3)"},
                           {"D1", "=C1+1"}});
  const auto after = [&](const char* cell, double value) {
    EXPECT_FALSE(book.set_value(*book.find_cell(cell), value));
    const std::uint64_t cells = book.recalculate(engine, {.backend = Backend::cpu}).cpu_cells;
    return std::pair(std::get<double>(book.value(*book.find_cell("D1"))), cells > 0);
  };
  EXPECT_EQ(after("A2", 10), std::pair(31.0, true));
  EXPECT_EQ(after("A2", 20), std::pair(61.0, true));
  EXPECT_EQ(after("A3", 4), std::pair(81.0, true));
  EXPECT_EQ(after("A4", 4), std::pair(81.0, false));
}

}  // namespace
}  // namespace filldown::model_test
