#include "display.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace filldown::cli {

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

std::string count_of(std::uint64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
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
