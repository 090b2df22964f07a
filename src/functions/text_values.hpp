// What the families of text functions share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "functions/calling.hpp"
#include "functions/host_loop.hpp"
#include "text/number_to_text.hpp"

namespace filldown::functions {

inline constexpr TagSet textual = TagSet::text | TagSet::error;
inline constexpr Value wrong_value = Value::of_error(Error::value);

namespace {

// A value as `&` writes it. Errors have no text.
inline std::string_view text_of(kernel::Env env, kernel::Value x, NumberBuffer& buffer) {
  switch (x.tag) {
    case kernel::TEXT: return env.texts->view(x.number);
    case kernel::NUMBER: return number_to_text(x.number, buffer);
    case kernel::BOOLEAN:
      if (kernel::is_open_formula(env)) return x.number != 0 ? "1" : "0";
      return x.number != 0 ? "TRUE" : "FALSE";
    default: return {};
  }
}

// A count or a position that is not negative: truncated, and clamped so that two may be added.
inline std::size_t count_of(double x) { return static_cast<std::size_t>(std::min(x, 0x1p40)); }

// Whether a draft is sure to be refused, so that work on it may stop. No UTF-16 code unit takes
// more than three bytes.
inline bool is_overlong(const std::string& draft) { return draft.size() > 3 * max_text_length; }

}  // namespace
}  // namespace filldown::functions
