#pragma once

#include <cstdint>
#include <string>

#include "filldown/value.hpp"

namespace filldown {

/// Formulas that could not be calculated. With an empty area: something else that is not honoured
/// or is out of date, such as a pivot table.
struct Warning {
  /// What their cells hold.
  enum class Result : std::uint8_t {
    saved_value,  ///< All that they read, directly or not, is as it was saved.
    error,        ///< They have no saved value, or it may no longer be true.
    last_step,  ///< That of an iteration that did not converge, or of a spill that did not settle.
  };

  Area area;
  std::string formula;
  std::string reason;
  Result result = Result::saved_value;
};

}  // namespace filldown
