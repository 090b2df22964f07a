#include "workbook/shown_formula.hpp"

#include <utility>

namespace filldown::workbook {
namespace {

constexpr std::string_view prefixes[] = {"_xlfn.",          "_xlws.",          "_xlpm.",
                                         "_xleta.",         "COM.MICROSOFT.",  "LEGACY.",
                                         "ORG.OPENOFFICE.", "ORG.LIBREOFFICE."};

bool skip_prefix(std::string_view& text) {
  for (const std::string_view prefix : prefixes) {
    if (text.front() != prefix.front() || !text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

// OpenFormula saves these functions under other names than LibreOffice shows.
void respell_call(std::string_view& text, std::string& shown) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"BINOM.DIST.RANGE(", "B"},
      {"COM.MICROSOFT.CEILING(", "CEILING.XCL"},
      {"COM.MICROSOFT.FLOOR(", "FLOOR.XCL"},
      {"FDIST(", "F.DIST"},
      {"FINV(", "F.INV"}};
  for (const auto& [saved, typed] : spellings) {
    if (!text.starts_with(saved)) continue;
    text.remove_prefix(saved.size() - 1);
    shown += typed;
    return;
  }
}

bool is_in_name(char c) { return (c >= 'A' && c <= 'Z') || c == '.' || c == '_'; }

}  // namespace

std::string shown_formula(std::string_view saved, Notation notation) {
  const bool is_open_formula = notation == Notation::open_formula;
  std::string shown;
  shown.reserve(1 + saved.size());
  shown += '=';
  if (!is_open_formula && saved.find("_xl") == std::string_view::npos) {
    shown += saved;
    return shown;
  }
  char quote = '\0';
  char last = '\0';
  while (!saved.empty()) {
    if (quote == '\0' && is_open_formula && !is_in_name(last)) respell_call(saved, shown);
    if (quote == '\0' && skip_prefix(saved)) {
      last = '.';
      continue;
    }
    const char c = saved.front();
    saved.remove_prefix(1);
    if (quote != '\0' || c == '"' || c == '\'') {
      quote = quote == '\0' ? c : quote == c ? '\0' : quote;
      shown += c;
    } else if (!is_open_formula) {
      shown += c;
    } else if (c != '[' && c != ']' && !(c == '.' && (last == '[' || last == ':'))) {
      shown += c == ';' ? ',' : c == '|' ? ';' : c;
    }
    last = c;
  }
  return shown;
}

}  // namespace filldown::workbook
