#include "display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace filldown::cli {
namespace {

std::string with_commas(std::string digits) {
  for (std::size_t end = std::min(digits.find('.'), digits.size()); end > 3; end -= 3) {
    digits.insert(end - 3, 1, ',');
  }
  return digits;
}

}  // namespace

Exit fail(std::string_view message, Exit exit) {
  fmt::print(stderr, "filldown: {}\n", one_line(message));
  return exit;
}

Exit fail(std::string_view subject, const Diagnostic& diagnostic) {
  return fail(fmt::format("{}: {}", subject, diagnostic.message));
}

void warn(std::string_view message) {
  fmt::print(stderr, "filldown: warning: {}\n", one_line(message));
}

std::string one_line(std::string_view text, std::size_t most) {
  std::string line;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool starts_character = (byte & 0xC0) != 0x80;
    if (starts_character && line.size() >= most) return line + "...";
    line += byte < 0x20 || byte == 0x7F ? ' ' : c;
  }
  return line;
}

std::string show_formula(std::string_view formula, std::size_t most) {
  return (formula.starts_with('=') || formula.starts_with("{=") ? "" : "=") +
         one_line(formula, most);
}

std::string show_value(const CellValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number + 0.0);
  if (const auto* boolean = std::get_if<bool>(&value)) return *boolean ? "TRUE" : "FALSE";
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* error = std::get_if<Error>(&value)) return std::string(to_string(*error));
  return {};
}

std::string show_cell(const Workbook& book, Cell cell, const CellValue& value) {
  if (!std::holds_alternative<double>(value)) return one_line(show_value(value));
  std::string text;
  book.append_csv_field(text, value, cell);
  return text;
}

std::string show_figure(double x, double unit) {
  if (std::isnan(x)) return "none";
  if (x == 0) return "0";
  const double size = std::abs(x);
  const double magnitude = std::floor(std::log10(size));
  const double wanted = unit > 0 ? magnitude - std::floor(std::log10(unit)) + 3 : 0;
  const int digits = static_cast<int>(std::clamp(wanted, 5.0, 15.0));
  if (size < 1e-6 || size >= 1e15) return fmt::format("{:.{}g}", x, digits);
  const int decimals = std::max(digits - 1 - static_cast<int>(magnitude), 0);
  std::string text = with_commas(fmt::format("{:.{}f}", size, decimals));
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return x < 0 ? '-' + text : text;
}

std::string show_share(std::uint64_t part, std::uint64_t whole) {
  if (part == 0 || part == whole) return part == 0 ? "0%" : "100%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  // A rare event never rounds to never, or to always.
  const double decimals = 1 - std::floor(std::log10(std::min(percent, 100 - percent)));
  return fmt::format("{:.{}f}%", percent, std::max(static_cast<int>(decimals), 1));
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(std::to_string(count)), noun, count == 1 ? "" : "s");
}

CellValue with_own_text(Value value, const Results& results, const TextTable* texts) {
  switch (value.tag) {
    case Tag::number: return value.number;
    case Tag::boolean: return value.number != 0;
    case Tag::text: return std::string(results.text(value, texts));
    case Tag::error: return value.error();
    case Tag::blank: break;
  }
  return {};
}

std::string_view backend_name(Backend backend) {
  switch (backend) {
    case Backend::cpu: return "cpu";
    case Backend::opencl: return "opencl";
    case Backend::reference: return "reference";
    default: return "auto";
  }
}

std::uint64_t cell_count(const Area& area) {
  return static_cast<std::uint64_t>(area.rows) * static_cast<std::uint64_t>(area.columns);
}

}  // namespace filldown::cli
