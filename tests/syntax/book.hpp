// A workbook's sheets, names and one table, for tests of the front end.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "filldown/cells.hpp"
#include "syntax/spelling.hpp"

namespace filldown::syntax {

struct Book : Resolver {
  // By upper-case name, as written in A1. A name that ends in `@1` is local to the second sheet.
  std::map<std::string, std::string> names;

  std::optional<std::int32_t> find_sheet(std::string_view name) const override {
    constexpr std::array<std::string_view, 5> sheets = {"JAN", "DEC", "BOB'S DATA", "ÜBERSICHT",
                                                        "2024"};
    const auto* found = std::ranges::find(sheets, upper_case(name));
    if (found == sheets.end()) return {};
    return static_cast<std::int32_t>(found - sheets.begin());
  }

  std::optional<Expected<Tokens>> find_name(std::string_view name,
                                            std::int32_t sheet) const override {
    auto found = names.find(upper_case(name) + '@' + std::to_string(sheet));
    if (found == names.end()) found = names.find(upper_case(name));
    if (found == names.end()) return {};
    return parse(found->second, {.resolver = this});
  }

  // B2:D10 of the second sheet, with a header and a totals row.
  std::optional<Table> find_table(std::string_view name, Cell /*cell*/) const override {
    if (!name.empty() && upper_case(name) != "SALES") return {};
    return Table{{1, 1, 1, 9, 3}, 1, 1, {"Net", "Größe", "Tax [%]"}};
  }
};

inline std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace filldown::syntax
