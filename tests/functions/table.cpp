#include "table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace filldown::test {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// The first two spaces outside quotes.
std::size_t find_gap(std::string_view line) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    quoted ^= line[i] == '"';
    if (!quoted && line.substr(i).starts_with("  ")) return i;
  }
  return npos;
}

// Half a unit in the last decimal of the numeral that starts the text; 0 if it has no point.
double rounding_allowance(std::string_view text) {
  const std::string_view numeral = text.substr(0, text.find_first_not_of("0123456789.eE+-"));
  const std::size_t point = numeral.find('.');
  if (point == npos) return 0;
  const std::size_t end = std::min(numeral.find_first_of("eE"), numeral.size());
  int exponent = 0;
  if (end < numeral.size()) {
    const std::string_view digits = numeral.substr(numeral.find_first_not_of("eE+", end));
    std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
  }
  return 0.5 * std::pow(10.0, exponent - static_cast<int>(end - point - 1));
}

// Adds the constant or the array that the text spells to the case's answers.
bool read_answers(std::string_view text, Case& into) {
  const Expected<Tokens> tokens = parse(text);
  if (!tokens) return false;
  for (const Token& token : with_signed_numbers(*tokens)) {
    if (const auto* array = std::get_if<ArrayConstant>(&token.item)) {
      into.is_array = true;
      into.columns = array->columns;
      continue;
    }
    const std::optional<Value> value = constant_of(token, into.sheet);
    if (!value) return false;
    const double tolerance = std::max(rounding_allowance(text.substr(token.position.value_or(0))),
                                      1e-13 * std::fabs(value->number));
    into.answers.push_back({*value, value->tag == Tag::number ? tolerance : 0});
  }
  return !into.answers.empty();
}

// Each of these returns what is wrong with the line, or nothing.

std::string read_case(std::string_view line, Case& into) {
  const std::size_t gap = find_gap(line);
  if (gap == npos) return "two spaces must part the formula from its answer";
  const Expected<Tokens> formula = parse(line.substr(0, gap), {.cell = formula_cell});
  if (!formula) return formula.diagnostic().message;
  into.formula = *formula;
  into.text = line;
  return read_answers(trimmed(line.substr(gap)), into) ? "" : "the answer is not a constant";
}

std::string read_setting(std::string_view line, Case& state) {
  const std::size_t sign = line.find(" = ");
  if (line == "clear") {
    state.sheet = {};
  } else if (line == "dialect excel") {
    state.dialect = Dialect::excel();
  } else if (line == "dialect open_formula") {
    state.dialect = Dialect::open_document();
  } else if (sign != npos && read_answers(trimmed(line.substr(sign + 3)), state) &&
             !state.is_array) {
    state.sheet.set(trimmed(line.substr(0, sign)), state.answers.front().value);
    state.answers.clear();
  } else {
    return "neither a case nor a setting";
  }
  return "";
}

}  // namespace

std::optional<Value> constant_of(const Token& token, Sheet& sheet) {
  if (const auto* x = std::get_if<double>(&token.item)) return Value::of_number(*x);
  if (const auto* x = std::get_if<bool>(&token.item)) return Value::of_boolean(*x);
  if (const auto* x = std::get_if<Error>(&token.item)) return Value::of_error(*x);
  if (const auto* x = std::get_if<std::string>(&token.item)) return sheet.intern(*x);
  return std::nullopt;
}

Tokens with_signed_numbers(const Tokens& tokens) {
  Tokens joined;
  for (const Token& token : tokens) {
    double* last = joined.empty() ? nullptr : std::get_if<double>(&joined.back().item);
    if (last != nullptr && token == Token{Operator::negate}) {
      *last = 0 - *last;
    } else {
      joined.push_back(token);
    }
  }
  return joined;
}

Expected<std::vector<Case>> read_table(std::string_view text) {
  std::vector<Case> cases;
  Case state;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size());
    const std::string_view line = trimmed(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
    ++state.line;
    if (line.empty() || line.starts_with('#')) continue;
    std::string problem = line.starts_with('=') ? read_case(line, cases.emplace_back(state))
                                                : read_setting(line, state);
    if (!problem.empty()) {
      return Diagnostic{.message = std::move(problem),
                        .position = static_cast<std::size_t>(state.line)};
    }
  }
  return cases;
}

}  // namespace filldown::test
