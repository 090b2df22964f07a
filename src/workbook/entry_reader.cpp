// What typed text means as a value. Where it could mean two things, it is refused.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "filldown/workbook.hpp"
#include "workbook/characters.hpp"

namespace filldown {
namespace workbook {
namespace {

constexpr std::string_view numerals = "0123456789";
constexpr std::size_t most_cell_characters = 32'767;

/// With ASCII for the minus signs and spaces that pasted numbers have, and no space at either end.
std::string plain_signs(std::string_view typed) {
  std::string text(typed);
  if (std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; })) {
    replace_each(text, {"\u2212", "\u2010", "\u2011", "\u2012", "\u2013", "\ufe63", "\uff0d"}, '-');
    replace_each(text, {"\u00a0", "\u2009", "\u202f"}, ' ');
  }
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return text.erase(0, text.find_first_not_of(" \t\r\n"));
}

/// Whether the commas in a number stand where no thousands end, as in `0,125` and `1234,567`.
bool has_stray_comma(std::string_view number) {
  const std::size_t comma = number.find(',');
  const std::size_t first = number.find_first_of(numerals);
  if (comma == std::string_view::npos || first > comma) return false;
  const std::size_t end = std::min(number.find_first_not_of("0123456789,", first), number.size());
  // A date may have one too, after its day.
  if (end <= comma + 1 || number.find_first_of("JFMASONDjfmasond") < first) return false;
  if (number[first] == '0' || comma - first > 3) return true;
  for (std::size_t at = comma; at < end; ++at) {
    if ((number[at] == ',') != ((at - comma) % 4 == 0)) return true;
  }
  return (end - comma) % 4 != 0;
}

/// As `1,5`, `1.000,50` and `1 000,50` have.
bool has_decimal_comma(std::string text, const Dialect& dialect) {
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos || text.find('.', comma) != std::string::npos ||
      text.find(", ") == comma) {
    return false;
  }
  std::erase_if(text, [](char c) { return c == '.' || c == ' '; });
  std::ranges::replace(text, ',', '.');
  return read_number(text, dialect).has_value();
}

/// The number that a date in numerals, such as `31/01/2024` or `31.1.24`, has if its day is first.
std::optional<double> read_day_first(std::string_view text, const Dialect& dialect) {
  const std::size_t first = text.find_first_not_of(numerals);
  if ((first != 1 && first != 2) || text.find_first_of("/-.") != first) return {};
  const std::size_t second = text.find_first_not_of(numerals, first + 1);
  if (second == std::string_view::npos || text[second] != text[first]) return {};
  std::string swapped(text.substr(first + 1, second - first - 1));
  swapped.append("/").append(text.substr(0, first)).append("/").append(text.substr(second + 1));
  return read_number(swapped, dialect);
}

std::optional<CellValue> read_keyword(const std::string& text) {
  if (text.size() > std::string_view("#GETTING_DATA").size()) return {};
  const std::string word = fold_case(text);
  if (word == "true" || word == "false") return CellValue(word == "true");
  if (!word.starts_with('#')) return {};
  for (auto code = static_cast<int>(Error::null); code <= static_cast<int>(Error::calc); ++code) {
    const auto error = static_cast<Error>(code);
    if (word == fold_case(to_string(error))) return CellValue(error);
  }
  return {};
}

bool is_not_finite(const std::string& text) {
  const std::string word = fold_case(text.substr(text.find_first_of("+-") == 0 ? 1 : 0));
  return word == "nan" || word == "inf" || word == "infinity" || word == "∞";
}

bool starts_as_number(std::string_view text) {
  const std::size_t digit = text.find_first_of(numerals);
  return digit != std::string_view::npos && text.find_first_not_of("+-(.$ ") == digit;
}

/// Why text is no number.
std::string fault_in(const std::string& text) {
  if (is_not_finite(text)) return "a cell's number must be finite (#N/A marks a missing one)";
  if (!starts_as_number(text)) return "this is text";
  const std::size_t stray = text.find_first_not_of("0123456789+-(.,$%)/: ");
  if (stray == std::string::npos) return "this is no valid number, date or time";
  return "found \"" + text.substr(stray) + "\" in a number";
}

bool is_all_numerals(std::string_view text) {
  return !text.empty() && text.find_first_not_of(numerals) == std::string_view::npos;
}

/// VALUE reads `1/50` as January 1950.
bool is_ratio(std::string_view text) {
  const std::size_t slash = text.find('/');
  return slash != std::string_view::npos && is_all_numerals(text.substr(0, slash)) &&
         is_all_numerals(text.substr(slash + 1));
}

bool has_leading_zero(std::string_view text) {
  return text.starts_with('0') && text.find_first_of(numerals, 1) == 1;
}

Diagnostic refuse_entry(const std::string& cause) {
  return {.message = cause + "; for text, start it with '"};
}

Expected<CellValue> text_value(std::string_view text) {
  if (excel_length(text) <= most_cell_characters) return CellValue(std::string(text));
  return Diagnostic{Diagnostic::Cause::limit, "a cell holds at most 32,767 characters"};
}

}  // namespace
}  // namespace workbook

EntryReader::EntryReader(const Dialect& dialect, CellFormat format, const CellValue& held)
    : dialect_(dialect),
      format_(std::move(format)),
      holds_number_(std::holds_alternative<double>(held)),
      holds_text_(std::holds_alternative<std::string>(held)),
      holds_numerals_(holds_text_ && workbook::is_all_numerals(std::get<std::string>(held))) {}

Expected<CellValue> EntryReader::read(std::string_view typed) const {
  using namespace workbook;
  if (typed.empty()) return CellValue();
  if (typed.starts_with('\'')) return text_value(typed.substr(1));

  // Nearly all of a long table ends here.
  if (format_.kind() != CellFormat::Kind::text && !holds_numerals_) {
    double plain = 0;
    const auto [end, failure] = std::from_chars(typed.data(), typed.data() + typed.size(), plain);
    if (failure == std::errc() && end == typed.data() + typed.size() && std::isfinite(plain)) {
      return CellValue(plain + 0.0);
    }
  }

  const std::string text = plain_signs(typed);
  const std::optional<double> number = read_number(text, dialect_);
  // A cell keeps its number when it is formatted as Text later, and SUM would pass over a text.
  if (format_.kind() == CellFormat::Kind::text &&
      !(holds_number_ && number && !has_leading_zero(text))) {
    return text_value(typed);
  }
  if (holds_numerals_ && has_leading_zero(typed) && is_all_numerals(typed))
    return text_value(typed);

  if (number ? has_stray_comma(text) : has_decimal_comma(text, dialect_)) {
    return refuse_entry("found a decimal comma: write '.' in a number, as in 1000.50");
  }
  if (const auto day_first = read_day_first(text, dialect_); day_first && day_first != number) {
    if (number && format_.puts_day_first()) {
      return refuse_entry("the day or the month may be first: write the date as YYYY-MM-DD");
    }
    // Over text, `1.2.24` may well be a version.
    if (!number && !holds_text_) {
      return refuse_entry("found a date with its day first: write it as YYYY-MM-DD");
    }
  }
  if (number && is_ratio(text) && format_.kind() != CellFormat::Kind::date) {
    return refuse_entry("this may be a fraction or a month: write a decimal, or YYYY-MM-DD");
  }
  if (number) return CellValue(*number);
  if (auto keyword = read_keyword(text)) return *std::move(keyword);

  if (holds_number_) return refuse_entry(fault_in(text) + ", and it would replace a number");
  if (format_.kind() != CellFormat::Kind::general && !holds_text_ &&
      (starts_as_number(text) || is_not_finite(text))) {
    return refuse_entry(fault_in(text) + ", and the cell is formatted for a number");
  }
  return text_value(typed);
}

}  // namespace filldown
