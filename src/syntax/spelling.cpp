#include "syntax/spelling.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <utility>

namespace filldown::syntax {

bool is_keyword(std::string_view text, std::string_view keyword) {
  return std::ranges::equal(text, keyword, {}, to_upper);
}

bool remove_prefix(std::string_view& text, std::string_view keyword) {
  if (!is_keyword(text.substr(0, keyword.size()), keyword)) return false;
  text.remove_prefix(keyword.size());
  return true;
}

std::string upper_case(std::string_view name) {
  std::string upper;
  while (!name.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(name.data()),
                                         std::ssize(name), &code);
    if (length <= 1) {
      upper += to_upper(name.front());
      name.remove_prefix(1);
      continue;
    }
    std::array<utf8proc_uint8_t, 4> bytes = {};
    const auto written = utf8proc_encode_char(utf8proc_toupper(code), bytes.data());
    upper.append(bytes.begin(), bytes.begin() + written);
    name.remove_prefix(static_cast<std::size_t>(length));
  }
  return upper;
}

std::string_view without_function_prefixes(std::string_view name) {
  remove_prefix(name, "_XLFN.");
  remove_prefix(name, "_XLWS.");
  return name;
}

std::string_view from_open_formula(std::string_view name) {
  // Without the prefix, these two would be OpenFormula's own.
  if (is_keyword(name, "COM.MICROSOFT.CEILING")) return "ECMA.CEILING";
  if (is_keyword(name, "COM.MICROSOFT.FLOOR")) return "FLOOR.XCL";
  for (const std::string_view prefix :
       {"COM.MICROSOFT.", "LEGACY.", "COM.SUN.STAR.SHEET.ADDIN.ANALYSIS.GET"}) {
    if (remove_prefix(name, prefix)) return name;
  }
  constexpr std::pair<std::string_view, std::string_view> renamed[] = {
      {"EASTERSUNDAY", "ORG.OPENOFFICE.EASTERSUNDAY"},
      {"FDIST", "F.DIST"},
      {"FINV", "F.INV"},
      {"SKEWP", "SKEW.P"},
  };
  for (const auto& [open_formula, ours] : renamed) {
    if (is_keyword(name, open_formula)) return ours;
  }
  return name;
}

const OperatorSpelling& spelling_of(Operator op) {
  // In the order of `Operator`.
  static constexpr std::array<OperatorSpelling, operator_count> spellings = {{
      {"+", "+", 4},   {"-", "-", 4},   {"*", "*", 5},
      {"/", "/", 5},   {"^", "^", 6},   {"&", "&", 3},
      {"=", "=", 2},   {"<>", "<>", 2}, {"<", "<", 2},
      {"<=", "<=", 2}, {">", ">", 2},   {">=", ">=", 2},
      {":", ":", 12},  {",", ",", 9},   {" ", " ", 11},
      {"-", "u-", 8},  {"+", "", 8},    {"%", "%", 7},
      {"(", "", 0},    {"@", "@", 10},  {"#", "ANCHORARRAY", 13},
  }};
  return spellings.at(static_cast<std::size_t>(op));
}

}  // namespace filldown::syntax
