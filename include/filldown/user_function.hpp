// Spreadsheet functions that the host supplies: see `Engine::define`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "filldown/diagnostic.hpp"
#include "filldown/value.hpp"

namespace filldown {

/// The arguments of one call. It and its texts are borrowed until the callback returns. Arguments,
/// rows and columns count from 0, and what lies outside them is blank.
class FILLDOWN_API UserCall {
 public:
  /// An argument, or a cell of one that is a range.
  Value value(std::int32_t argument, std::int32_t row = 0, std::int32_t column = 0) const;
  double number(std::int32_t argument) const { return value(argument).number; }

  std::int32_t rows(std::int32_t argument) const;
  std::int32_t columns(std::int32_t argument) const;
  /// The rows after these are blank. It makes a loop over `A:A` cheap.
  std::int32_t used_rows(std::int32_t argument) const;

  /// Of a value whose tag is `text`; empty for any other.
  std::string_view text(Value value) const;
  /// A result that holds a copy of this UTF-8 text, or #VALUE! if it is too long for a cell.
  Value make_text(std::string_view text) const;

  struct State;  // Opaque.

 private:
  explicit UserCall(const State& state) : state_(&state) {}

  const State* state_;
};

/// A plain value, which `Engine::define` copies.
struct UserFunction {
  /// An error in any but a `range` is the call's result. Array formulas map over the others.
  enum class Parameter : std::uint8_t {
    number,  ///< Converted as for `+`. In OpenCL C, a `double`.
    text,    ///< Converted as for `&`. Only the callback can take it.
    value,   ///< As it is. In OpenCL C, a `Value`.
    range,   ///< A range or an array. In OpenCL C, a `Range`.
  };

  /// ASCII letters, digits, `_` and `.`, from a letter on. It hides a built-in function's name.
  std::string name;
  /// At most 10. A call gives them all.
  std::vector<Parameter> parameters = {};
  /// Called from several threads at once, and maybe for a branch of IF that is not taken. It lives
  /// as long as the formulas that call it. What it throws ends the batch, and reaches the caller.
  std::function<Value(const UserCall&)> callback = nullptr;
  /// Optional: OpenCL C that defines `FN Result NAME(...)`, with the name in upper case and `_` for
  /// `.`. The callback must then give the same bits, and only numbers and errors.
  std::string opencl = {};
  /// Unless set, equal arguments must give equal results, for calls are merged and remembered.
  bool is_volatile = false;
};

/// How a function was defined. A plain value.
struct Defined {
  /// Why its OpenCL C is not used, so that the callback runs instead. A fault that only a driver
  /// finds shows later, in `Outcome::build_log`.
  std::optional<Diagnostic> opencl_problem;
};

}  // namespace filldown
