#include "formats/io/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <limits>

namespace filldown::formats {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// XML Schema allows spaces and a plus sign, which from_chars does not.
std::string_view bare_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return text;
}

/// From `2024-02-29`. As in XML Schema, the calendar is always Gregorian and -0001 precedes 0001.
std::optional<double> parse_date(std::string_view text, Dialect::Epoch epoch) {
  const std::size_t dash = text.find('-', 1);
  if (dash > text.size() || text.size() < dash + 6 || text[dash + 3] != '-') return {};
  const auto year = parse_integer(text.substr(0, dash));
  const auto month = parse_integer(text.substr(dash + 1, 2));
  const auto day = parse_integer(text.substr(dash + 4, 2));
  if (!year || !month || !day || *year < -32'768 || *year > 32'767) return {};
  const auto date = std::chrono::year(static_cast<int>(*year < 0 ? *year + 1 : *year)) /
                    static_cast<int>(*month) / static_cast<int>(*day);
  if (!date.ok()) return {};
  constexpr std::chrono::sys_days origin = std::chrono::year(1899) / 12 / 30;
  const auto days = static_cast<double>((std::chrono::sys_days(date) - origin).count());
  switch (epoch) {
    case Dialect::Epoch::excel_1900: return days >= 1 && days <= 60 ? days - 1 : days;
    case Dialect::Epoch::from_1900_01_01: return days - 2;
    case Dialect::Epoch::from_1904_01_01: return days - 1462;
    default: return days;
  }
}

/// From `13:30` or `13:30:05.25`, as a share of a day.
std::optional<double> parse_time(std::string_view text) {
  text = text.substr(0, text.find_first_of("Z+-"));
  if (text.size() < 5 || text[2] != ':' || (text.size() > 5 && text[5] != ':')) return {};
  const auto hours = parse_number(text.substr(0, 2));
  const auto minutes = parse_number(text.substr(3, 2));
  const auto seconds = text.size() > 5 ? parse_number(text.substr(6)) : 0.0;
  if (!hours || !minutes || !seconds) return {};
  return (*hours * 3600 + *minutes * 60 + *seconds) / 86400;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), to_lower);
  return text;
}

bool is_true(std::string_view text) {
  text = trim(text);
  return text == "1" || equal_ignoring_case(text, "true");
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = bare_number(text);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

std::optional<double> parse_number(std::string_view text) {
  text = bare_number(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  if (error == std::errc::result_out_of_range) {
    const bool is_tiny = text.find('-', 1) != std::string_view::npos;
    return is_tiny ? 0.0 : std::numeric_limits<double>::infinity();
  }
  return number;
}

std::optional<Error> parse_error(std::string_view text) {
  for (auto code = static_cast<int>(Error::null); code <= static_cast<int>(Error::calc); ++code) {
    const auto error = static_cast<Error>(code);
    if (equal_ignoring_case(to_string(error), text)) return error;
  }
  return {};
}

std::optional<double> parse_date_time(std::string_view text, Dialect::Epoch epoch) {
  text = trim(text);
  if (text.starts_with('T')) return parse_time(text.substr(1));
  if (text.find(':') == 2) return parse_time(text);
  const std::size_t mark = text.find('T');
  const auto date = parse_date(text.substr(0, mark), epoch);
  if (!date || mark == std::string_view::npos) return date;
  const auto time = parse_time(text.substr(mark + 1));
  return time ? std::optional(*date + *time) : std::nullopt;
}

void append_number(std::string& out, double number) {
  std::array<char, 32> digits;
  char* const first = digits.data();
  char* const last = first + digits.size();
  // Whole numbers take the faster conversion, which also keeps 100000 from becoming 1e+05.
  const bool is_whole = std::abs(number) < 1e15 && number == std::trunc(number);
  out.append(first, is_whole ? std::to_chars(first, last, static_cast<std::int64_t>(number)).ptr
                             : std::to_chars(first, last, number).ptr);
}

void append_xml_escaped(std::string& out, std::string_view text) {
  for (const char c : text) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      // A parser would turn these into line feeds or, in an attribute, into spaces.
      case '\t': out += "&#9;"; break;
      case '\n': out += "&#10;"; break;
      case '\r': out += "&#13;"; break;
      default: out += c;
    }
  }
}

}  // namespace filldown::formats
