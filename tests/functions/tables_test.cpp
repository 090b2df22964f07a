// Runs each table of known values on each back end, as the test <table>_<back end>.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "filldown/engine.hpp"
#include "functions/registry.hpp"
#include "operand_columns.hpp"
#include "table.hpp"

namespace filldown::test {
namespace {

// Enough for whole vectors of every width, and a remainder.
constexpr int group_rows = 83;

// A group, calculated.
class Calculation {
 public:
  Calculation(Engine& engine, const Formula& formula, const Sheet& sheet, int rows, Backend backend)
      : sheet_(sheet), numbers_(rows), tags_(rows), results_{numbers_, tags_} {
    outcome_ =
        engine.evaluate({formula, formula_cell, rows}, sheet, results_, {.backend = backend});
  }

  const Outcome& outcome() const { return outcome_; }

  ArrayResult at(int row) const {
    for (const ArrayResult& array : results_.arrays) {
      if (array.index == row) return array;
    }
    return {row, 1, 1, {results_[row]}};
  }

  // Equal for equal bits, and for equal texts.
  std::string spelled(Value value) const {
    switch (value.tag) {
      case Tag::text: return '"' + std::string(results_.text(value, &sheet_)) + '"';
      case Tag::blank: return "blank";
      case Tag::boolean: return value.number != 0 ? "TRUE" : "FALSE";
      case Tag::error: return std::string(to_string(value.error()));
      default: return (testing::Message() << value.number).GetString();
    }
  }

  std::string spelled_row(int row) const {
    std::string text;
    for (const Value value : at(row).values) text += spelled(value) + ' ';
    return text;
  }

 private:
  const Sheet& sheet_;
  std::vector<double> numbers_;
  std::vector<Tag> tags_;
  Results results_;
  Outcome outcome_;
};

// Each of these checks returns what is wrong, or nothing.

std::string check_answers(const Case& test, const Calculation& calculation) {
  if (calculation.outcome().status != Status::done) {
    return "not done: " + calculation.outcome().message;
  }
  const ArrayResult got = calculation.at(0);
  bool right = got.columns == test.columns && got.values.size() == test.answers.size();
  for (std::size_t i = 0; right && i < got.values.size(); ++i) {
    const Value value = got.values[i];
    const auto [wanted, tolerance] = test.answers[i];
    right = value.tag == Tag::number && wanted.tag == Tag::number
                ? std::abs(value.number - wanted.number) <= tolerance
                : calculation.spelled(value) == calculation.spelled(wanted);
  }
  return right ? "" : "got " + calculation.spelled_row(0);
}

std::string check_as_written(Engine& engine, const Case& test) {
  const Expected<Formula> formula = engine.compile(test.formula, {test.dialect, test.is_array});
  if (!formula) return formula.diagnostic().message;
  return check_answers(test, {engine, *formula, test.sheet, 1, Backend::reference});
}

// A regular expression keeps its step on the CPU.
bool may_meet_regex(const Case& test) {
  return test.dialect.patterns == Dialect::Patterns::regular_expressions &&
         std::ranges::any_of(test.formula, [](const Token& token) {
           const auto* call = std::get_if<Call>(&token.item);
           const auto* function = call ? functions::Registry::of().find(call->name) : nullptr;
           return function != nullptr && function->matches_patterns;
         });
}

std::string check_in_columns(Engine& engine, Case& test, Backend backend) {
  const SpreadFormula spread = spread_over_columns(test.formula, group_rows, test.sheet);
  const Expected<Formula> formula = engine.compile(spread.tokens, {test.dialect, test.is_array});
  if (!formula) return formula.diagnostic().message;

  const Calculation got(engine, *formula, test.sheet, group_rows, backend);
  if (std::string problem = check_answers(test, got); !problem.empty()) return problem;
  const Outcome& outcome = got.outcome();
  const bool has_kernel = spread.ends_in_kernel && !test.is_array && !may_meet_regex(test);
  if (outcome.backend != backend && (backend == Backend::cpu || has_kernel)) {
    return "ran on another back end. " + outcome.fallback_reason + '\n' + outcome.build_log;
  }

  const Calculation wanted(engine, *formula, test.sheet, group_rows, Backend::reference);
  for (int row = 0; row < group_rows; ++row) {
    if (got.spelled_row(row) != wanted.spelled_row(row)) {
      return "row " + std::to_string(row) + " has " + got.spelled_row(row) +
             "where the general evaluator has " + wanted.spelled_row(row);
    }
  }
  return "";
}

struct TableRun {
  TableFile file;
  Backend backend;
  std::string name;

  friend void PrintTo(const TableRun& run, std::ostream* out) { *out << run.name; }
};

std::vector<TableRun> table_runs() {
  std::vector<TableRun> runs;
  for (const TableFile& file : table_files()) {
    const std::string name(file.name);
    runs.push_back({file, Backend::reference, name + "_reference"});
    runs.push_back({file, Backend::cpu, name + "_cpu"});
    runs.push_back({file, Backend::opencl, name + "_opencl"});
  }
  return runs;
}

class KnownValues : public testing::TestWithParam<TableRun> {};

TEST_P(KnownValues, AreReproduced) {
  const TableRun& run = GetParam();
  const std::string path = "tests/functions/tables/" + std::string(run.file.name) + ".txt";
  Expected<std::vector<Case>> cases = read_table(run.file.text);
  ASSERT_TRUE(cases) << path << ':' << cases.diagnostic().position << ": "
                     << cases.diagnostic().message;
  ASSERT_FALSE(cases->empty());

  Engine engine;
  for (Case& test : *cases) {
    const std::string problem = run.backend == Backend::reference
                                    ? check_as_written(engine, test)
                                    : check_in_columns(engine, test, run.backend);
    if (!problem.empty()) ADD_FAILURE_AT(path.c_str(), test.line) << test.text << "\n  " << problem;
  }
}

INSTANTIATE_TEST_SUITE_P(Tables, KnownValues, testing::ValuesIn(table_runs()),
                         testing::PrintToStringParamName());

TEST(Tables, CoverEveryFunction) {
  const functions::Registry& registry = functions::Registry::of();
  std::set<const functions::Function*> called;
  for (const TableFile& file : table_files()) {
    const Expected<std::vector<Case>> cases = read_table(file.text);
    ASSERT_TRUE(cases) << file.name;
    for (const Case& test : *cases) {
      for (const Token& token : test.formula) {
        if (const auto* call = std::get_if<Call>(&token.item)) {
          called.insert(registry.find(call->name));
        }
      }
    }
  }
  for (const FunctionInfo& function : list_functions()) {
    // The parser resolves LET and LAMBDA, which have no row.
    const functions::Function* row = registry.find(function.name);
    EXPECT_TRUE(row == nullptr || called.contains(row)) << function.name << " is in no table";
  }
}

}  // namespace
}  // namespace filldown::test
