#include "bench/batch.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace filldown::bench {
namespace {

// Every function that adds or multiplies over a range has one of these in its name.
constexpr std::string_view reduction_stems[] = {
    "AGGREGATE", "AVE",     "CORREL", "DEV",  "FORECAST", "INTERCEPT", "KURT",     "MEAN", "NPV",
    "PEARSON",   "PRODUCT", "RSQ",    "SKEW", "SLOPE",    "STEYX",     "SUBTOTAL", "SUM",  "VAR"};

bool is_reduction(const Token& token) {
  const Call* call = std::get_if<Call>(&token.item);
  if (!call) return false;
  std::string name = call->name;
  for (char& c : name) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return std::any_of(std::begin(reduction_stems), std::end(reduction_stems),
                     [&](std::string_view stem) { return name.find(stem) != std::string::npos; });
}

// The text that a user would type into `cell`.
std::string spell(std::string text, Cell cell, int group, Size size) {
  const std::pair<const char*, int> placeholders[] = {{"{r}", cell.row + 1},
                                                      {"{p}", cell.row},
                                                      {"{w}", cell.row + size.window},
                                                      {"{z}", size.rows + 1},
                                                      {"{g}", group + 1}};
  for (const auto& [name, value] : placeholders) {
    text = substitute(std::move(text), name, std::to_string(value));
  }
  return text;
}

ColumnSet columns_read(const Group& group) {
  ColumnSet columns;
  // INDIRECT and OFFSET can read any column.
  if (group.formula.is_volatile()) return columns.set();
  for (const Reference& reference : group.formula.references()) {
    const int left = reference.left.from(group.first.column);
    const int right = reference.right.from(group.first.column);
    for (int column = 0; column < static_cast<int>(columns.size()); ++column) {
      if (column >= std::min(left, right) && column <= std::max(left, right)) columns.set(column);
    }
  }
  return columns;
}

Diagnostic in_formula(Diagnostic diagnostic, const std::string& text) {
  diagnostic.message += " (at offset " + std::to_string(diagnostic.position) + " of " + text + ")";
  return diagnostic;
}

std::optional<Diagnostic> add_sheet(Batch& batch, const Workload& workload, std::int32_t sheet,
                                    Size size, std::uint64_t seed) {
  const Engine compiler;
  ColumnSet wanted;
  for (int done = 0, number = 0; done < size.rows; ++number) {
    const int count = std::min(workload.group_rows, size.rows - done);
    for (const FormulaColumn& column : workload.formulas) {
      const Cell first{sheet, 1 + done, column.column - 'A'};
      const std::string text = spell(column.text, first, number, size);
      const Expected<Tokens> tokens = parse(text, {.cell = first});
      if (!tokens) return in_formula(tokens.diagnostic(), text);
      const Expected<Formula> formula =
          compiler.compile(*tokens, {.array = workload.is_array, .cell = first});
      if (!formula) return in_formula(formula.diagnostic(), text);
      batch.groups.push_back({*formula,
                              first,
                              workload.is_lone ? 1 : count,
                              Direction::down,
                              {.spills = workload.is_array}});
      batch.tokens.push_back(*tokens);
      batch.reduces.push_back(std::any_of(tokens->begin(), tokens->end(), is_reduction));
      batch.cells += count;
      wanted |= columns_read(batch.groups.back());
    }
    done += count;
  }
  for (const FormulaColumn& column : workload.formulas) wanted.reset(column.column - 'A');
  Inputs inputs(batch.book, sheet, size.rows, size.window - 1, wanted, seed);
  workload.fill(inputs);
  return std::nullopt;
}

}  // namespace

Expected<Batch> make_batch(const Workload& workload, Size size, std::uint64_t seed) {
  Batch batch;
  batch.rows = std::min(size.rows, workload.most_rows);
  batch.is_checked = batch.rows <= workload.most_checked_rows;
  const int window = workload.has_window() ? size.window : 1;
  const int sheets = (batch.rows - 1) / (max_rows - window) + 1;
  for (int sheet = 0; sheet < sheets; ++sheet) {
    const int rows = (batch.rows + sheet) / sheets;
    if (auto problem = add_sheet(batch, workload, sheet, {rows, window}, seed)) return *problem;
  }
  return batch;
}

bool is_quadratic(const Batch& batch) {
  Engine engine;
  return std::any_of(batch.groups.begin(), batch.groups.end(), [&](const Group& group) {
    return engine.explain(group, batch.book).quadratic;
  });
}

Output::Output(const Batch& batch, Engine* engine) {
  const auto take = [&]<class T>(T, std::size_t count) {
    const std::shared_ptr<T[]> array =
        engine != nullptr ? engine->allocate<T>(count) : std::make_shared<T[]>(count);
    memory_.push_back(array);
    return std::span(array.get(), count);
  };
  for (const Group& group : batch.groups) {
    results_.push_back({take(0.0, group.count), take(Tag{}, group.count)});
  }
}

}  // namespace filldown::bench
