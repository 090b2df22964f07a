// How operators, functions and names are spelt.
#pragma once

#include <string>
#include <string_view>

#include "filldown/tokens.hpp"

namespace filldown::syntax {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr bool is_letter(char c) { return to_upper(c) >= 'A' && to_upper(c) <= 'Z'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
constexpr bool starts_word(char c) {
  return is_letter(c) || c == '_' || c == '\\' || static_cast<unsigned char>(c) >= 0x80;
}
constexpr bool continues_word(char c) {
  return starts_word(c) || is_digit(c) || c == '.' || c == '?';
}

// These two take an ASCII keyword in upper case, and text in any case.
bool is_keyword(std::string_view text, std::string_view keyword);
bool remove_prefix(std::string_view& text, std::string_view keyword);

// Equal for names that differ in case alone.
std::string upper_case(std::string_view name);

// Without `_xlfn.` and `_xlws.`, which xlsx puts before newer functions.
std::string_view without_function_prefixes(std::string_view name);
// The registry's name for a function as OpenFormula spells it.
std::string_view from_open_formula(std::string_view name);

struct OperatorSpelling {
  std::string_view sign;
  // In the registry; empty for the operators that leave no node.
  std::string_view function;
  // Higher binds tighter. All operators of two operands group from the left.
  int precedence;
};

// Of LibreOffice's `(a)AND(b)`. Only an open parenthesis has less.
inline constexpr int lowest_precedence = 1;

inline constexpr int operator_count = static_cast<int>(Operator::spill) + 1;

const OperatorSpelling& spelling_of(Operator op);
constexpr int operand_count(Operator op) { return op < Operator::negate ? 2 : 1; }

}  // namespace filldown::syntax
