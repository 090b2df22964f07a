#include "workbook/shown_formula.hpp"

namespace filldown::workbook {
namespace {

constexpr std::string_view prefixes[] = {"_xlfn.",          "_xlws.",          "_xlpm.",
                                         "_xleta.",         "COM.MICROSOFT.",  "LEGACY.",
                                         "ORG.OPENOFFICE.", "ORG.LIBREOFFICE."};

bool skip_prefix(std::string_view& text) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

}  // namespace

std::string shown_formula(std::string_view saved, Notation notation) {
  const bool is_open_formula = notation == Notation::open_formula;
  std::string shown = "=";
  char quote = '\0';
  char last = '\0';
  while (!saved.empty()) {
    if (quote == '\0' && skip_prefix(saved)) continue;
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
