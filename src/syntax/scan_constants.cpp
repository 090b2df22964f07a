// Numbers, texts, errors and arrays.

#include <charconv>

#include "syntax/scanner.hpp"

namespace filldown::syntax {

namespace {

// Whether a number that no double can hold is too small, as opposed to too large.
bool underflows(std::string_view number) {
  const std::size_t exponent = number.find_first_of("eE");
  return exponent == std::string_view::npos ? number.find_first_not_of('0') == number.find('.')
                                            : number[exponent + 1] == '-';
}

bool scan_array_element(Scanner& in) {
  in.start = in.at;
  if (in.peek() == '"') return scan_text(in);
  if (const auto error = take_error(in)) return in.emit(*error);
  for (const bool truth : {true, false}) {
    if (!in.accept_keyword(truth ? "TRUE" : "FALSE")) continue;
    in.accept_keyword("()");
    return in.emit(truth);
  }
  const bool negative = in.accept('-');
  if (!negative) in.accept('+');
  in.skip_spaces();
  if (!is_digit(in.peek()) && in.peek() != '.') return in.expected("a constant");
  if (!scan_number(in)) return false;
  auto& number = std::get<double>(in.tokens.back().item);
  if (negative) number = 0 - number;
  return true;
}

}  // namespace

std::optional<std::string> take_quoted(Scanner& in) {
  const char quote = in.peek();
  std::string content;
  for (std::size_t from = in.at + 1;;) {
    const std::size_t end = in.text.find(quote, from);
    if (end == std::string_view::npos) return {};
    content += in.text.substr(from, end - from);
    if (!in.text.substr(end + 1).starts_with(quote)) {
      in.at = end + 1;
      return content;
    }
    content += quote;
    from = end + 2;
  }
}

std::optional<Error> take_error(Scanner& in) {
  if (in.peek() != '#') return {};
  for (int code = 1; code <= static_cast<int>(Error::calc); ++code) {
    const auto error = static_cast<Error>(code);
    if (in.accept_keyword(to_string(error))) return error;
  }
  // LibreOffice's own errors, such as #ERR502!, have no counterparts.
  const std::size_t first = in.at;
  if (in.is(Notation::open_formula) && in.accept_keyword("#ERR") &&
      !in.take_while(is_digit).empty() && in.accept('!')) {
    return Error::value;
  }
  in.at = first;
  return {};
}

bool scan_number(Scanner& in) {
  const std::string_view rest = in.rest();
  double number = 0;
  const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  const std::string_view digits(rest.data(), end);
  if (digits.empty()) return in.expected("a number");
  if (failure != std::errc() && !underflows(digits)) {
    return in.refuse("the number is too large", in.at, Diagnostic::Cause::limit);
  }
  in.at += digits.size();
  return in.emit(number);
}

bool scan_text(Scanner& in) {
  auto text = take_quoted(in);
  return text ? in.emit(std::move(*text)) : in.refuse("the text has no closing quote", in.at);
}

bool scan_array(Scanner& in) {
  const bool open_formula = in.is(Notation::open_formula);
  const std::size_t brace = in.at++;
  ArrayConstant shape;
  do {
    std::int32_t columns = 0;
    do {
      in.skip_spaces();
      if (!scan_array_element(in)) return false;
      in.skip_spaces();
      ++columns;
    } while (in.accept(open_formula ? ';' : ','));
    if (shape.rows > 0 && columns != shape.columns) {
      return in.refuse("the rows of the array differ in length", in.at);
    }
    shape = {shape.rows + 1, columns};
  } while (in.accept(open_formula ? '|' : ';'));
  return in.accept('}') ? in.emit(shape, brace) : in.expected("'}'");
}

}  // namespace filldown::syntax
