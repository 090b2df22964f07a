#include "bench/ixion/adapter.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <ixion/formula.hpp>
#include <ixion/formula_result.hpp>

#include "bench/ixion/sheet.hpp"

namespace filldown::ixion_host {
namespace {

constexpr int rows = 300;

// Numbers in A to C, with Ixion's own tracking of what is dirty.
struct Model {
  Model() {
    context.append_sheet("Data");
    context.append_sheet("Other");
    fill_numbers(context, rows + 200, 3);
    context.set_numeric_cell({1, 0, 0}, 7);
  }

  void fill(char column, std::string_view text, int first_row = 0) {
    for (const auto& cell : fill_down(context, text, {0, first_row, column - 'A'}, rows)) {
      ixion::register_formula_cell(context, cell.first);
      dirty.insert(cell);
      formulas.push_back(cell.first);
    }
  }
  void set(int row, double x) {
    context.set_numeric_cell({0, row, 0}, x);
    modified.insert(ixion::abs_address_t(0, row, 0));
  }
  std::vector<ixion::abs_range_t> sorted() {
    const ixion::abs_range_set_t fresh = std::exchange(dirty, {});
    return ixion::query_and_sort_dirty_cells(context, std::exchange(modified, {}), &fresh);
  }
  ixion::formula_result at(char column, int row) const {
    return context.get_formula_result({0, row, column - 'A'});
  }

  ixion::model_context context = ixion::rc_size_t(2000, 26);
  ixion::abs_range_set_t dirty;
  ixion::abs_range_set_t modified;
  std::vector<ixion::abs_address_t> formulas;
};

class Ixion : public ::testing::Test {
 protected:
  void fill(char column, std::string_view text, int first_row = 0) {
    ours.fill(column, text, first_row);
    theirs.fill(column, text, first_row);
  }

  Tally run(Backend backend = Backend::cpu) {
    return calculate_sorted_cells(engine, ours.context, ours.sorted(), {backend});
  }

  Tally run_and_compare(Backend backend = Backend::cpu, double tolerance = 0) {
    const Tally tally = run(backend);
    ixion::calculate_sorted_cells(theirs.context, theirs.sorted(), 0);
    for (const ixion::abs_address_t& cell : ours.formulas) {
      const ixion::formula_result expected = theirs.context.get_formula_result(cell);
      const ixion::formula_result actual = ours.context.get_formula_result(cell);
      if (actual == expected ||
          (tolerance > 0 && std::abs(actual.get_value() / expected.get_value() - 1) <= tolerance)) {
        continue;
      }
      ADD_FAILURE() << cell << " is " << actual.str(ours.context) << ", not "
                    << expected.str(theirs.context);
      break;
    }
    return tally;
  }

  Engine engine;
  Model ours;
  Model theirs;
};

TEST_F(Ixion, GetsItsOwnValuesForArithmeticFromOpenCL) {
  fill('D', "(A1+B1)*C1-$A$1/2");
  fill('E', "Other!$A$1*MAX(A1,B1,50)-D1");
  EXPECT_EQ(run_and_compare(Backend::opencl).opencl, 2 * rows);
}

TEST_F(Ixion, GetsItsOwnValuesForAMovingAverage) {
  fill('D', "AVERAGE(A1:A200)");
  EXPECT_EQ(run_and_compare(Backend::cpu, 200 * 0x1p-53).cpu, rows);
}

TEST_F(Ixion, GetsTextsErrorsAndRecurrencesBack) {
  for (Model* model : {&ours, &theirs}) {
    model->context.set_string_cell({0, 0, 9}, "low");
    model->set(5, 0);
  }
  fill('D', R"(IF(A1>50,"high",$J$1))");
  fill('E', R"(D1&"!")");
  fill('F', "PI()/A1");
  fill('G', "G1+A2", 1);
  EXPECT_EQ(run_and_compare().cpu, 4 * rows);
  EXPECT_EQ(ours.at('E', 5).get_string(), "low!");
  EXPECT_EQ(ours.at('F', 5).get_error(), ixion::formula_error_t::division_by_zero);
}

TEST_F(Ixion, KeepsWhatFilldownDoesNotTakeAndReadsItsResults) {
  fill('D', "A1*2");
  fill('E', "D1/4+0*NOW()");
  fill('F', "E1+1");
  const Tally tally = run_and_compare();
  EXPECT_EQ(tally.cpu, rows);
  EXPECT_EQ(tally.ixion, 2 * rows);
  EXPECT_EQ(ours.at('F', 9).get_value(), ours.context.get_numeric_value({0, 9, 0}) / 2 + 1);
}

TEST_F(Ixion, RecalculatesOnlyWhatAnEditReaches) {
  fill('D', "A1*2");
  fill('E', "SUM(D1:D3)");
  run_and_compare();
  ours.set(100, 0.5);
  theirs.set(100, 0.5);
  const Tally tally = run_and_compare();
  EXPECT_EQ(tally.cpu, 4);
  EXPECT_EQ(tally.ixion, 0);
}

TEST_F(Ixion, KeepsCycles) {
  fill('D', "E1+1");
  fill('E', "D1+1");
  EXPECT_EQ(run_and_compare().ixion, 2 * rows);
  EXPECT_EQ(ours.at('D', 0).get_error(), ixion::formula_error_t::ref_result_not_available);
}

// Ixion itself lacks some of these, and takes a chain of * and / from the right.
TEST_F(Ixion, FormulasAreReadWithTheUsualPrecedence) {
  const std::pair<const char*, double> cases[] = {{"8/4*2", 4},        {"8-4-2", 2},
                                                  {"-2^2", 4},         {"2*3^2", 18},
                                                  {"1<2+3", 1},        {"LEN(1&2+30)", 3},
                                                  {"SUM(1,,2)", 3},    {"2*-(1+2)", -6},
                                                  {"COUNT(A:A)", 500}, {"ROUND(2.567,1+1)", 2.57}};
  for (const auto& [text, expected] : cases) {
    const auto cell = fill_down(ours.context, text, {0, 0, 5}, 1);
    EXPECT_EQ(calculate_sorted_cells(engine, ours.context, cell).cpu, 1) << text;
    EXPECT_EQ(ours.at('F', 0).get_value(), expected) << text;
  }
}

TEST_F(Ixion, KeepsMalformedFormulas) {
  for (const char* text : {"1+", "(1", "1)", "(1,2)", "SUM(1+,2)", "SUM 1"}) {
    const auto cell = fill_down(ours.context, text, {0, 0, 5}, 1);
    EXPECT_EQ(calculate_sorted_cells(engine, ours.context, cell).ixion, 1) << text;
  }
}

}  // namespace
}  // namespace filldown::ixion_host
