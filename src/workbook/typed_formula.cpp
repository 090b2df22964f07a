#include "workbook/typed_formula.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "workbook/characters.hpp"
#include "workbook/shown_formula.hpp"

namespace filldown::workbook {
namespace {

constexpr std::size_t most_formula_characters = 8192;
constexpr std::size_t most_literal_characters = 255;
/// Sixty-four levels within the outermost call.
constexpr int most_call_levels = 65;

struct ExcelArity {
  std::string_view function;
  int least;
  int most;
};

/// Where Excel takes fewer forms than the engine, which takes OpenFormula's too.
constexpr ExcelArity excel_arities[] = {
    {"accrintm", 4, 5},     {"betadist", 3, 5},  {"ceiling", 2, 2},       {"drop", 2, 3},
    {"f.dist", 4, 4},       {"floor", 2, 2},     {"gammadist", 4, 4},     {"hypgeom.dist", 5, 5},
    {"hypgeomdist", 4, 4},  {"loginv", 3, 3},    {"lognorm.dist", 4, 4},  {"lognorm.inv", 3, 3},
    {"lognormdist", 3, 3},  {"lookup", 2, 3},    {"negbinom.dist", 4, 4}, {"negbinomdist", 3, 3},
    {"networkdays", 2, 3},  {"norm.dist", 4, 4}, {"normdist", 4, 4},      {"poisson", 3, 3},
    {"poisson.dist", 3, 3}, {"round", 2, 2},     {"rounddown", 2, 2},     {"roundup", 2, 2},
    {"take", 2, 3},         {"textjoin", 3, 254}};

/// The arguments from `first` to `last`, in steps, must be references.
struct ExcelReferences {
  std::string_view function;
  std::size_t first;
  std::size_t last;
  std::size_t step = 1;
};

constexpr std::size_t to_the_end = 255;
constexpr ExcelReferences excel_references[] = {{"areas", 0, 0},
                                                {"averageif", 0, 2, 2},
                                                {"averageifs", 0, 0},
                                                {"averageifs", 1, to_the_end, 2},
                                                {"cell", 1, 1},
                                                {"column", 0, 0},
                                                {"countblank", 0, 0},
                                                {"countif", 0, 0},
                                                {"countifs", 0, to_the_end, 2},
                                                {"maxifs", 0, 0},
                                                {"maxifs", 1, to_the_end, 2},
                                                {"minifs", 0, 0},
                                                {"minifs", 1, to_the_end, 2},
                                                {"offset", 0, 0},
                                                {"rank", 1, 1},
                                                {"rank.avg", 1, 1},
                                                {"rank.eq", 1, 1},
                                                {"row", 0, 0},
                                                {"subtotal", 1, to_the_end},
                                                {"sumif", 0, 2, 2},
                                                {"sumifs", 0, 0},
                                                {"sumifs", 1, to_the_end, 2}};

/// Defines whatever a formula calls, so that compiling goes on past an unknown function.
class CalledNames final : public Resolver {
 public:
  explicit CalledNames(const Tokens& tokens) : tokens_(tokens) {}

  std::optional<Expected<Tokens>> find_name(std::string_view name, std::int32_t) const override {
    const bool is_called = std::ranges::any_of(tokens_, [&](const Token& token) {
      const auto* call = std::get_if<Call>(&token.item);
      return call && call->name.ends_with(name);
    });
    if (!is_called) return {};
    return Expected<Tokens>(Tokens{{0.0}});
  }

 private:
  const Tokens& tokens_;
};

/// What is known of an operand before it is calculated.
struct OperandFacts {
  bool may_be_reference = true;
  int call_levels = 0;
};

OperandFacts facts_of(const Token& token, std::span<const OperandFacts> operands) {
  OperandFacts facts;
  for (const OperandFacts& operand : operands) {
    facts.call_levels = std::max(facts.call_levels, operand.call_levels);
  }
  if (std::holds_alternative<Call>(token.item)) {
    ++facts.call_levels;
  } else if (token == Token{Operator::parentheses}) {
    facts.may_be_reference = operands.front().may_be_reference;
  } else if (const auto* op = std::get_if<Operator>(&token.item)) {
    facts.may_be_reference =
        (*op >= Operator::range && *op <= Operator::range_intersection) || *op > Operator::percent;
  } else {
    facts.may_be_reference = !std::holds_alternative<double>(token.item) &&
                             !std::holds_alternative<bool>(token.item) &&
                             !std::holds_alternative<std::string>(token.item) &&
                             !std::holds_alternative<ArrayConstant>(token.item);
  }
  return facts;
}

std::optional<Diagnostic> check_call(const Call& call, std::span<const OperandFacts> arguments) {
  const std::string name = shown_formula(call.name, Notation::a1).substr(1);
  const std::string key = fold_case(name);
  for (const auto& [function, least, most] : excel_arities) {
    if (function != key || (call.arguments >= least && call.arguments <= most)) continue;
    return Diagnostic{Diagnostic::Cause::argument_count,
                      "in Excel, " + name + " takes " + std::to_string(least) +
                          (most > least ? " to " + std::to_string(most) : "") + " arguments, not " +
                          std::to_string(call.arguments)};
  }
  for (const auto& [function, first, last, step] : excel_references) {
    if (function != key) continue;
    for (std::size_t i = first; i <= last && i < arguments.size(); i += step) {
      if (arguments[i].may_be_reference) continue;
      return Diagnostic{.message = "in Excel, argument " + std::to_string(i + 1) + " of " + name +
                                   " must be a reference to cells"};
    }
  }
  return {};
}

std::optional<Diagnostic> check_for_excel(std::string_view formula, const Tokens& tokens) {
  const auto past = [](const char* message) {
    return Diagnostic{Diagnostic::Cause::limit, message};
  };
  if (excel_length(formula) > most_formula_characters) {
    return past("in Excel, a formula has at most 8,192 characters");
  }
  std::vector<OperandFacts> stack;
  for (const Token& token : tokens) {
    const auto* text = std::get_if<std::string>(&token.item);
    if (text && excel_length(*text) > most_literal_characters) {
      return past("in Excel, a text in a formula has at most 255 characters; join parts with &");
    }
    const std::span operands = std::span(stack).last(operand_count(token));
    if (const auto* call = std::get_if<Call>(&token.item)) {
      if (auto problem = check_call(*call, operands)) return problem;
    }
    const OperandFacts facts = facts_of(token, operands);
    if (facts.call_levels > most_call_levels) return past("in Excel, calls nest at most 64 deep");
    stack.resize(stack.size() - operands.size());
    stack.push_back(facts);
  }
  return {};
}

}  // namespace

std::string with_plain_minus(std::string_view formula) {
  constexpr std::string_view minus = "\u2212";
  std::string plain;
  for (char closer = '\0'; !formula.empty();) {
    const char c = formula.front();
    const bool is_minus = closer == '\0' && formula.starts_with(minus);
    plain += is_minus ? '-' : c;
    formula.remove_prefix(is_minus ? minus.size() : 1);
    if (c == closer) {
      closer = '\0';
    } else if (closer == '\0' && (c == '"' || c == '\'' || c == '[')) {
      closer = c == '[' ? ']' : c;
    }
  }
  return plain;
}

Expected<Tokens> check_typed_formula(const Contents& contents, std::string_view formula,
                                     Cell cell) {
  Expected<Tokens> tokens =
      parse(formula, {cell, Notation::a1, &contents.catalog, contents.limits});
  if (!tokens) return tokens;
  const CalledNames names(*tokens);
  const Engine engine({.threads = 1, .cache_dir = ""});
  const Expected<Formula> compiled =
      engine.compile(*tokens, {contents.dialect, false, &names, cell, contents.limits});
  // What is only beyond Filldown is for the recalculation to report.
  if (!compiled && compiled.diagnostic().cause != Diagnostic::Cause::unsupported) {
    return compiled.diagnostic();
  }
  if (contents.dialect.open_formula) return tokens;
  if (auto problem = check_for_excel(formula, *tokens)) return *problem;
  return tokens;
}

std::string literal_of(const CellValue& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    std::array<char, 32> digits = {};
    std::to_chars(digits.data(), digits.data() + digits.size() - 1, *number + 0.0,
                  std::abs(*number) >= 1 && std::abs(*number) < 1e15 ? std::chars_format::fixed
                                                                     : std::chars_format::general);
    return digits.data();
  }
  if (const auto* boolean = std::get_if<bool>(&value)) return *boolean ? "TRUE" : "FALSE";
  if (const auto* error = std::get_if<Error>(&value)) return std::string(to_string(*error));
  const auto* text = std::get_if<std::string>(&value);
  if (!text) return {};
  std::string quoted = "\"";
  for (const char c : *text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

bool is_constant(const Tokens& tokens) {
  return std::ranges::none_of(tokens, [](const Token& token) {
    return std::holds_alternative<Reference>(token.item) ||
           std::holds_alternative<Name>(token.item) ||
           std::holds_alternative<TableReference>(token.item);
  });
}

std::size_t operand_count(const Token& token) {
  if (const auto* op = std::get_if<Operator>(&token.item)) return *op < Operator::negate ? 2 : 1;
  if (const auto* call = std::get_if<Call>(&token.item)) {
    return call->arguments + (call->name.empty() ? 1 : 0);
  }
  const auto* array = std::get_if<ArrayConstant>(&token.item);
  return array ? static_cast<std::size_t>(array->rows) * array->columns : 0;
}

}  // namespace filldown::workbook
