// XLOOKUP, which may give a reference or an array. Its search is that of XMATCH.
#include "functions/general.hpp"
#include "functions/rows.hpp"

namespace filldown::functions {
namespace {

// Where an argument lies, without reading it. What is no reference starts at row and column 0.
Area place_of(Arguments& args, int index) {
  const Operand& source = args.unread(index);
  if (source.is_value()) return {0, 0, 0, 1, 1};
  if (const Deferred* array = source.deferred()) {
    return {0, 0, 0, array->extent.rows, array->extent.columns};
  }
  if (const Array* array = source.array()) return {0, 0, 0, array->rows(), array->columns()};
  return args.area(index);
}

Operand extended_lookup(Arguments& args) {
  const Area keys = place_of(args, 1);
  Area part = place_of(args, 2);
  const bool down = keys.columns == 1 && part.rows == keys.rows;
  if (!down && (keys.rows != 1 || part.columns != keys.columns)) return Error::value;

  const Operand found =
      args.call("XMATCH", {args.value(0), args.unread(1), args.value(4), args.value(5)});
  if (found.is_error()) {
    return found.value().error() == Error::na && args.has(3) ? args.operand(3) : found;
  }
  (down ? part.row : part.column) += static_cast<int>(found.value().number) - 1;
  (down ? part.rows : part.columns) = 1;

  const Operand& results = args.operand(2);
  if (const Areas* areas = results.areas()) return Areas(part, areas->is_foreseen());
  const Array* array = results.array();
  if (array == nullptr) return results;
  if (part.rows == 1 && part.columns == 1) return array->at(part.row, part.column);
  return array->part(part.row, part.column, part.rows, part.columns);
}

constexpr Function rows[] = {
    general<extended_lookup>(
        "XLOOKUP",
        {value("key"), array("keys"), array("results").passed_on(),
         any("if_not_found").passed_on().optional(), whole("match_mode").otherwise(0),
         whole("search_mode").otherwise(1).even_if_empty()},
        "The cell, row or column of results that is level with a key")
        .planned(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
