// Walks the registry: every device function runs in a kernel, with all its operands in columns, and
// must give the CPU's bits.
//
// Random arguments would seldom be valid, so the columns start from the function's fullest case in
// the tables of known values, and seeded cells then become blanks, text, errors or edge values.
#include <map>

#include "functions/registry.hpp"
#include "operand_columns.hpp"
#include "support/calculation.hpp"
#include "support/random_cells.hpp"
#include "table.hpp"

namespace filldown::test {
namespace {

using functions::Function;

constexpr int rows = 150;
constexpr int shards = 8;
// Functions share a kernel until it has this many operands, for each build costs a third of a
// second.
constexpr int operands_per_kernel = 24;

// The arguments of a case's outermost call.
std::vector<Tokens> arguments_of(const Tokens& formula) {
  std::vector<Tokens> stack;
  for (const Token& token : std::span(formula).first(formula.size() - 1)) {
    Tokens joined;
    const auto operands = stack.end() - operand_count(token);
    for (auto operand = operands; operand != stack.end(); ++operand) {
      joined.insert(joined.end(), operand->begin(), operand->end());
    }
    joined.push_back(token);
    stack.erase(operands, stack.end());
    stack.push_back(joined);
  }
  return stack;
}

struct Example {
  const Case* source;
  Token call;
  std::vector<Tokens> arguments;
  int merit;
};

// The values of an argument, with its texts moved to `sheet`. No rows if it is unsuitable.
ArrayResult values_of(const Case& source, const Tokens& argument, Sheet& sheet) {
  const Expected<Formula> formula = shared_engine().compile(argument, {.array = true});
  if (!formula) return {};
  double number = 0;
  Tag tag = Tag::blank;
  Results results = {{&number, 1}, {&tag, 1}};
  shared_engine().evaluate({*formula, formula_cell}, source.sheet, results, {Backend::reference});
  ArrayResult array =
      results.arrays.empty() ? ArrayResult{0, 1, 1, {results[0]}} : results.arrays[0];
  if (array.values.size() > 200) return {};
  for (Value& value : array.values) {
    if (value.tag == Tag::text) value = sheet.intern(results.text(value, &source.sheet));
  }
  return array;
}

// A call with many arguments and a proper answer in Excel is best. A nested call stands in for
// none.
void consider(const Case& source, const Tokens& formula, std::map<const Function*, Example>& best) {
  const Function* function = function_of(formula.back());
  const std::vector<Tokens> arguments = arguments_of(formula);
  for (const Tokens& argument : arguments) consider(source, argument, best);
  if (function == nullptr || !function->on_device) return;
  const int count = static_cast<int>(arguments.size());
  const int merit = (count > 8 + (function->repeated > 0 ? -2 : 2) ? 0 : count) +
                    (source.answers[0].value.tag == Tag::error ? 0 : 20) +
                    (formula.size() == source.formula.size() ? 40 : 0) +
                    (source.dialect.open_formula ? 0 : 80);
  if (best.contains(function) && best.at(function).merit >= merit) return;
  Sheet scratch;
  for (int i = 0; i < count; ++i) {
    const ArrayResult values = values_of(source, arguments[i], scratch);
    const functions::Kind kind = parameter_at(*function, i).kind;
    const bool takes_ranges = !takes_one_value(kind) && kind != functions::Kind::any &&
                              kind != functions::Kind::reference;
    if (values.rows == 0 || (values.values.size() > 1 && !takes_ranges)) return;
  }
  best.insert_or_assign(function, Example{&source, formula.back(), arguments, merit});
}

const std::map<const Function*, Example>& examples() {
  static std::vector<std::vector<Case>> tables;
  static const std::map<const Function*, Example> best = [] {
    std::map<const Function*, Example> found;
    for (const TableFile& file : table_files()) {
      for (const Case& source : tables.emplace_back(*read_table(file.text))) {
        consider(source, source.formula, found);
      }
    }
    return found;
  }();
  return best;
}

// Functions that are calculated as one batch.
class Trial {
 public:
  void add(std::string_view name, const Example& example) {
    const Cell first = {0, 0, 2000 + static_cast<int>(groups_.size())};
    Tokens tokens;
    for (const Tokens& argument : example.arguments) {
      tokens.push_back({lay_out(values_of(*example.source, argument, sheet_))});
    }
    tokens.push_back(example.call);
    groups_.push_back({*shared_engine().compile(tokens), first, rows});
    names_.push_back(name);
  }

  bool is_full() const { return columns_ >= operands_per_kernel || groups_.size() >= 12; }

  void check() const {
    const auto run = [&](Backend backend) { return calculate(groups_, sheet_, {backend, 3}); };
    const std::vector<Calculated> reference = run(Backend::reference);
    const std::vector<Calculated> cpu = run(Backend::cpu);
    const std::vector<Calculated> device = run(Backend::opencl);
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const Outcome& outcome = device[i].outcome;
      EXPECT_EQ(outcome.backend, Backend::opencl)
          << names_[i] << ": " << outcome.fallback_reason << outcome.build_log;
      EXPECT_TRUE(agree(cpu[i], device[i])) << names_[i] << " on OpenCL";
      EXPECT_TRUE(agree(reference[i], cpu[i])) << names_[i] << " in the interpreter";
    }
  }

 private:
  // A range slides down columns that repeat its rows.
  Reference lay_out(const ArrayResult& values) {
    const int odds = 5 * static_cast<int>(values.values.size());
    for (int column = 0; column < values.columns; ++column) {
      const std::vector<Value> others =
          random_column(random_, sheet_, rows + values.rows, {250, 250, 150, 150});
      for (int row = 0; row < rows + values.rows; ++row) {
        Value value = values.values[row % values.rows * values.columns + column];
        const int change = random_.below(odds);
        if (change == 0)
          value = random_.below(2) == 0 ? others[row] : Value::of_number(random_.one_of(edges_));
        if (change == 1 && value.tag == Tag::number) value.number *= random_.between(0.5, 1);
        sheet_.set({0, row, columns_ + column}, value);
      }
    }
    columns_ += values.columns;
    return {{0, true}, {columns_ - values.columns}, {values.rows - 1, true}, {columns_ - 1}};
  }

  const std::vector<double> edges_ = {
      0,      -0.0,   1,      -1,   0.5,   2,     3,       4,       1 - 0x1p-53, 1 + 0x1p-52,
      5e-324, 1e-300, 1e-9,   170,  171,   709.9, -745.2,  2958465, 2958466,     0x1p27,
      0x1p31, 0x1p53, 0x1p63, 1e10, -1e10, 1e154, 1.7e308, -1.7e308};
  Random random_{11};
  Sheet sheet_;
  int columns_ = 0;
  std::vector<Group> groups_;
  std::vector<std::string_view> names_;
};

class EveryDeviceFunction : public testing::TestWithParam<int> {};

TEST_P(EveryDeviceFunction, GivesTheBitsOfTheCpuInAKernel) {
  std::map<const Function*, std::string_view> seen;
  auto trial = std::make_unique<Trial>();
  for (const auto& [name, family, function] : functions::Registry::of().entries()) {
    if (!function->on_device || !seen.emplace(function, name).second) continue;
    if (static_cast<int>(seen.size() / 6) % shards != GetParam()) continue;
    const auto example = examples().find(function);
    if (example == examples().end()) {
      ADD_FAILURE() << name << " has no case in the tables to start from";
      continue;
    }
    trial->add(name, example->second);
    if (!trial->is_full()) continue;
    trial->check();
    trial = std::make_unique<Trial>();
  }
  trial->check();
}

INSTANTIATE_TEST_SUITE_P(Seeded, EveryDeviceFunction, testing::Range(0, shards));

}  // namespace
}  // namespace filldown::test
