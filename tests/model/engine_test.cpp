// Models of a host that has only groups.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "filldown/columns.hpp"
#include "model/running.hpp"

namespace filldown::model_test {
namespace {

class HostModel : public testing::Test {
 protected:
  HostModel() { cells.lend({}, column_a); }

  void add(std::string_view text, Cell first, int count = 1, bool spills = false) {
    const auto formula = engine.compile(*parse(text, {.cell = first}), {.array = spills});
    groups.push_back({*formula, first, count, Direction::down, {.spills = spills}});
  }

  Expected<CompiledModel> compile(Area input, Area output, const Recalculation& settings = {}) {
    return engine.compile_model(groups, cells, {&input, 1}, {&output, 1}, {settings});
  }

  static constexpr Area a1 = {0, 0, 0, 1, 1};
  static constexpr Area c1 = {0, 0, 2, 1, 1};
  Engine engine{{.cache_dir = ""}};
  std::vector<double> column_a = {2, 20, 200};
  Columns cells;
  std::vector<Group> groups;
};

TEST_F(HostModel, CalculatesWhatDoesNotVaryAndMayHaveAFormulaAsItsInput) {
  add("=A1+1", {0, 0, 1}, 3);
  add("=SUM(B1:B3)", {0, 0, 2});
  const Ran ran = run(*compile({0, 1, 1, 1, 1}, c1), {{0.0}, {1000.0}});
  EXPECT_EQ(ran.rows, (std::vector<Row>{{204.0}, {1204.0}}));
  EXPECT_EQ(ran.outcome.scenarios.cpu, 2);
}

TEST_F(HostModel, AScenarioWhoseSpillChangesSizeTakesTheSlowWayAlone) {
  add("=SEQUENCE(A1)", {0, 0, 1}, 1, true);
  add("=SUM(B1:B9)", {0, 0, 2});
  const Ran ran = run(*compile(a1, c1), {{2.0}, {4.0}, {1.0}, {2.0}});
  EXPECT_EQ(ran.rows, (std::vector<Row>{{3.0}, {10.0}, {1.0}, {3.0}}));
  EXPECT_EQ(ran.outcome.scenarios.recalculated, 2);
  ASSERT_EQ(ran.outcome.obstacles.size(), 1);
  EXPECT_EQ(ran.outcome.obstacles[0].area, (Area{0, 0, 1, 1, 1}));
}

TEST_F(HostModel, AReferenceToASpillHasItsSizeInEachScenario) {
  add("=SEQUENCE(A1)*A1", {0, 0, 1}, 1, true);
  add("=SUM(B1#)+ROWS(B1#)/10", {0, 0, 2});
  const Ran ran = run(*compile(a1, c1), {{2.0}, {4.0}, {1.0}});
  EXPECT_EQ(ran.rows, (std::vector<Row>{{6.2}, {40.4}, {1.1}}));
  EXPECT_EQ(ran.outcome.scenarios.recalculated, 2);
}

TEST_F(HostModel, ACycleIsRefusedKeptOrIteratedAsTheHostAsks) {
  add("=1+B1/A1", {0, 0, 1});
  add("=IFERROR(B1,0)", {0, 0, 2});
  EXPECT_THAT(compile(a1, c1).diagnostic().message, testing::HasSubstr("depends on itself"));
  EXPECT_EQ(compile(a1, c1, {.cycles = Cycles::keep})->explain().obstacles.size(), 1);
  const Ran ran = run(*compile(a1, c1, {.cycles = Cycles::iterate}), {{2.0}, {1.0}});
  EXPECT_NEAR(std::get<double>(ran.rows[0][0]), 2, 0.01);
  EXPECT_EQ(ran.rows[1], Row{Error::num});
  EXPECT_EQ(ran.outcome.unsettled, std::vector<std::uint64_t>{1});
}

TEST_F(HostModel, GroupsThatShareACellAreRefused) {
  add("=A1", {0, 0, 2}, 2);
  add("=A1", {0, 1, 2});
  EXPECT_FALSE(compile(a1, c1));
}

}  // namespace
}  // namespace filldown::model_test
