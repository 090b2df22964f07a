#include "filldown/solve.hpp"

#include <array>
#include <cmath>

#include "analysis/books.hpp"

namespace filldown::analysis_test {
namespace {

using Status = Solution::Status;

class Solving : public testing::Test {
 protected:
  /// Changes A1.
  Solution seek(const std::string& start, const std::string& formula, double goal,
                const SolveOptions& options = {}) {
    Workbook book = column_book({start, formula});
    const auto solutions =
        solve(*compile_goal(book, engine, {0, 1, 0}, {0, 0, 0}), {std::array{goal}}, options);
    const RunOutcome::Scenarios& tries = solutions->totals.scenarios;
    EXPECT_LT(tries.opencl + tries.cpu + tries.recalculated, 2500) << formula;
    return solutions->rows[0];
  }

  Engine engine{{.cache_dir = ""}};
};

TEST_F(Solving, FindsRootsThatAreFarNarrowOrBesideErrors) {
  const std::tuple<std::string, std::string, double, double> cases[] = {
      {"1", "=A1^2", 2, std::sqrt(2.0)},
      {"-1", "=A1^2", 2, -std::sqrt(2.0)},
      {"", "=3*A1+1", -1e12, -333333333333.6666},
      {"1e6", "=LN(A1)", -20, std::exp(-20)},
      {"0.05", "=EXP(A1*900)", 1e200, std::log(1e200) / 900},
      {"1", "=SQRT(A1-5.3)", 0.001, 5.300001},
      {"1", "=MAX(0,A1-1000)", 7, 1007},
      {"1", "=(A1-3.3)^2", 0, 3.3},
      {"0.09", "=1/(A1-0.02)", -1000, 0.019},
      {"0.09", "=IF(A1<-1,-1e4*A1,1/(A1-0.02))", 2e4, 0.02005},
      {"3", "=IF(A1<5,-1,9.1-A1)", 0, 9.1},
      {"30", "=MATCH(A1,{30,37,41},0)", 3, 41},
      {"1", "=(1+A1)*1e9-1e9-0.3", 0, 3e-10}};
  for (const auto& [start, formula, goal, root] : cases) {
    const Solution solution = seek(start, formula, goal);
    EXPECT_EQ(solution.status, Status::solved) << formula;
    EXPECT_NEAR(solution.value / root, 1, 1e-6) << formula;
  }
  EXPECT_NEAR(seek("1", "=A1^3", 5).value, std::cbrt(5.0), 2e-15);
  EXPECT_EQ(seek("1", "=ROUND(A1*7,2)", 12.34).reached, 12.34);
}

TEST_F(Solving, SaysWhyThereIsNoSolution) {
  EXPECT_EQ(seek("1", "=A1^2", -1).status, Status::out_of_reach);
  EXPECT_EQ(seek("1", "=1/ABS(A1)", 0).status, Status::out_of_reach);
  EXPECT_EQ(seek("1", "=1/(A1-3.3)", 0).status, Status::jumps);
  EXPECT_EQ(seek("1", "=IF(A1>0,1,-1)", 0).status, Status::jumps);
  EXPECT_EQ(seek("1", "=A1*0+4", 5).status, Status::flat);
  EXPECT_EQ(seek("1", "=A1/0", 5).status, Status::no_number);
  EXPECT_EQ(why_unsolved(seek("1", "=INT(A1)", 7.5), 7.5, "y", "x"),
            "y jumps past 7.5, from 7, where x is 8");
}

TEST_F(Solving, KeepsToBoundsAndTakesATolerance) {
  EXPECT_EQ(seek("1", "=A1^2", 4, {.low = -5, .high = 0}).value, -2);
  EXPECT_EQ(seek("1", "=A1", 4, {.low = 0, .high = 3}).status, Status::out_of_reach);
  const Solution solution = seek("1", "=INT(A1)", 7.7, {.tolerance = 0.5});
  EXPECT_EQ(solution.status, Status::solved);
  EXPECT_EQ(solution.reached, 8);
}

TEST_F(Solving, RefusesATargetThatIsUnrelatedOrRandom) {
  Workbook book =
      column_book({"1", "2", "=A2*2", "=A1*RAND()", "=A1*OFFSET(A1,3,0)", "=A1*OFFSET(A1,2,0)"});
  EXPECT_EQ(compile_goal(book, engine, {0, 2, 0}, {0, 0, 0}).diagnostic().message,
            "Data!A3 does not depend on Data!A1");
  EXPECT_FALSE(compile_goal(book, engine, {0, 3, 0}, {0, 0, 0}));
  EXPECT_FALSE(compile_goal(book, engine, {0, 4, 0}, {0, 0, 0}));
  EXPECT_TRUE(compile_goal(book, engine, {0, 5, 0}, {0, 0, 0}));
}

TEST_F(Solving, EachRowGetsWhatItWouldAlone) {
  Workbook book = column_book({"1", "1", "=A1^2*A2"});
  const GoalModel model = *compile_goal(book, engine, {0, 2, 0}, {0, 0, 0}, areas(book, "A2"));
  std::vector<double> factors;
  for (int i = -2; i < 60; ++i) factors.push_back(i * 0.37);
  const std::vector<double> goals(factors.size(), 5);
  const Solutions all = *solve(model, {goals, std::array{InputColumn{factors}}});
  for (std::size_t row = 0; row < factors.size(); ++row) {
    const InputColumn input = {{&factors[row], 1}};
    const Solution alone = solve(model, {std::array{5.0}, {&input, 1}})->rows[0];
    EXPECT_EQ(all.rows[row].value, alone.value);
    EXPECT_EQ(all.rows[row].status == Status::solved, factors[row] > 0);
  }
}

}  // namespace
}  // namespace filldown::analysis_test
