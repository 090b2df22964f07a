#include "c_api/values.hpp"

namespace filldown::c_api {

Reference from_c(const filldown_reference& x) {
  const auto of = [](filldown_coordinate c) { return Coordinate{c.index, c.relative != 0}; };
  return {of(x.top), of(x.left), of(x.bottom), of(x.right), x.sheet, x.last_sheet};
}

filldown_reference to_c(const Reference& x) {
  const auto of = [](Coordinate c) { return filldown_coordinate{c.index, c.relative}; };
  return {of(x.top), of(x.left), of(x.bottom), of(x.right), x.sheet, x.last_sheet};
}

Limits from_c(const filldown_limits* theirs) {
  const filldown_limits given = copy_in(theirs, "filldown_limits");
  const auto set = [](std::int64_t& limit, std::int64_t value) {
    if (value < 0) refuse("a limit", "is negative");
    if (value > 0) limit = value;
  };
  Limits limits;
  set(limits.formula_bytes, given.formula_bytes);
  set(limits.tokens, given.tokens);
  set(limits.nesting, given.nesting);
  set(limits.lambda_calls, given.lambda_calls);
  set(limits.array_cells, given.array_cells);
  return limits;
}

Dialect from_c(const filldown_dialect* theirs) {
  const filldown_dialect x = copy_in(theirs, "filldown_dialect");
  return {.open_formula = x.open_formula != 0,
          .case_sensitive = x.case_sensitive != 0,
          .match_whole_cell = x.match_part_of_cell == 0,
          .text_as_number =
              enumerator(x.text_as_number, Dialect::TextAsNumber::error, "text_as_number"),
          .patterns = enumerator(x.patterns, Dialect::Patterns::none, "patterns"),
          .epoch = enumerator(x.epoch, Dialect::Epoch::from_1904_01_01, "the epoch"),
          .code_page = enumerator(x.code_page, Dialect::CodePage::mac_roman, "the code page")};
}

Recalculation recalculation_of(const filldown_recalculation* theirs) {
  const filldown_recalculation x = copy_in(theirs, "filldown_recalculation");
  if (x.reserved != 0) refuse("filldown_recalculation", "sets its reserved field");
  Recalculation ours = {enumerator(x.backend, Backend::reference, "the back end"), x.seed, x.number,
                        x.now, enumerator(x.cycles, Cycles::iterate, "the treatment of cycles")};
  if (x.max_steps != 0) ours.max_steps = x.max_steps;
  if (x.max_change != 0) ours.max_change = x.max_change;
  if (x.memory_bytes != 0) ours.memory_bytes = x.memory_bytes;
  return ours;
}

}  // namespace filldown::c_api

using namespace filldown;

const char* filldown_release(void) { return FILLDOWN_VERSION; }

filldown_text filldown_text_of(const char* text) {
  return text != nullptr ? c_api::to_c(text) : filldown_text{};
}

filldown_text filldown_error_text(filldown_error error) {
  const bool is_known = error >= FILLDOWN_ERROR_NULL && error <= FILLDOWN_ERROR_CALC;
  return c_api::to_c(to_string(is_known ? static_cast<Error>(error) : Error::unknown));
}
