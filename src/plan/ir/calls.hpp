// What a call's row and the types of its operands tell. Plans and models follow the same rules.
#pragma once

#include <optional>

#include "filldown/dialect.hpp"
#include "filldown/value.hpp"
#include "functions/function.hpp"

namespace filldown::plan {

// Whether equal operands give an equal result. Our own volatile functions get what varies as
// operands.
inline bool follows_from_operands(const functions::Function& function) {
  return !function.is_volatile || function.user == nullptr;
}

// What can stand in for a call.
enum class Narrowing : std::uint8_t { nothing, first_operand, false_value, narrow_body };

// `seen` has the tags of all operands. `source` is the body that gives the first, or null.
inline Narrowing narrowing_of(const functions::Function& function, TagSet seen,
                              const functions::Function* source) {
  const bool is_whole = source != nullptr && source->gives_whole_numbers;
  if ((function.identity_tags != TagSet::none && within(seen, function.identity_tags)) ||
      (function.id == BodyId::snapped_to_whole && is_whole)) {
    return Narrowing::first_operand;
  }
  if (function.tested_tags != TagSet::none && !overlaps(seen, function.tested_tags)) {
    return Narrowing::false_value;
  }
  return function.narrow_body != BodyId::none && within(seen, function.narrow_tags)
             ? Narrowing::narrow_body
             : Narrowing::nothing;
}

// Only the CPU matches regular expressions. `constant_at(index)` gives an operand's value, if it is
// known.
template <class ConstantAt>
bool may_match_regex(const functions::Function& function, const Dialect& dialect, TagSet seen,
                     ConstantAt constant_at) {
  if (!function.matches_patterns || !overlaps(seen, TagSet::text)) return false;
  if (dialect.patterns == Dialect::Patterns::regular_expressions) return true;
  if (function.id != BodyId::find_extended) return false;
  const std::optional<Value> match_mode = constant_at(2);
  return !match_mode || match_mode->number >= 3;
}

}  // namespace filldown::plan
