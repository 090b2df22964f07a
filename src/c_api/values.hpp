// Plain values, from one API to the other.
#pragma once

#include "c_api/edge.hpp"
#include "filldown/engine.hpp"

namespace filldown::c_api {

inline std::string_view from_c(filldown_text text) {
  return {elements(text.data, text.size, "a text's data").data(), text.size};
}
inline filldown_text to_c(std::string_view text) {
  return {text.data() != nullptr ? text.data() : "", text.size()};
}

inline Value from_c(filldown_value x) { return {x.number, static_cast<Tag>(x.tag)}; }
inline filldown_value to_c(Value x) { return {x.number, static_cast<filldown_tag>(x.tag)}; }

inline Cell from_c(filldown_cell x) { return {x.sheet, x.row, x.column}; }
inline filldown_cell to_c(Cell x) { return {x.sheet, x.row, x.column}; }

inline Area from_c(filldown_area x) { return {x.sheet, x.row, x.column, x.rows, x.columns}; }
inline filldown_area to_c(Area x) { return {x.sheet, x.row, x.column, x.rows, x.columns}; }

inline Version from_c(filldown_version x) { return {x.identity, x.revision}; }

Reference from_c(const filldown_reference& reference);
filldown_reference to_c(const Reference& reference);

Limits from_c(const filldown_limits* theirs);
Dialect from_c(const filldown_dialect* theirs);
Recalculation recalculation_of(const filldown_recalculation* theirs);

}  // namespace filldown::c_api
