#include "functions/general.hpp"
#include "functions/rows.hpp"

namespace filldown::functions {
namespace {

Operand type_code(Arguments& args) {
  if (args.operand(0).lambda() != nullptr) return 128;
  if (args.operand(0).array() != nullptr) return 64;
  const bool open_formula = kernel::is_open_formula(args.context().env());
  const Operand values = args.context().values(args.operand(0), args.as_array());
  if (!values.is_value()) return 64;
  // LibreOffice has a code for a cell whose formula does not fail.
  const Areas* cells = args.operand(0).areas();
  if (open_formula && cells != nullptr && !values.is_error()) {
    const Area& area = cells->first();
    if (args.resolver().formula_text({area.sheet, area.row, area.column})) return 8;
  }
  switch (values.value().tag) {
    case Tag::text: return 2;
    case Tag::boolean: return open_formula ? 1 : 4;
    case Tag::error: return 16;
    default: return 1;
  }
}

constexpr Function rows[] = {
    general<type_code>("TYPE", {any("value")}, "A code for the type of a value"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
