// Single values and failures, between Python and the library.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "filldown/workbook.hpp"

namespace filldown::python {

namespace nb = nanobind;
using Epoch = Dialect::Epoch;

inline constexpr std::int64_t seconds_a_day = 86'400;
inline constexpr std::int64_t microseconds_a_day = seconds_a_day * 1'000'000;

/// Thrown on any thread, and raised as `filldown.Error`.
struct Refusal {
  Diagnostic diagnostic;
  /// The text that the diagnostic's position counts into, if there is one.
  std::optional<std::string> formula = {};
};

[[noreturn]] inline void refuse(std::string message,
                                Diagnostic::Cause cause = Diagnostic::Cause::malformed) {
  throw Refusal{{cause, std::move(message)}};
}

template <class T>
T take(Expected<T> expected, const std::optional<std::string>& formula = {}) {
  if (!expected) throw Refusal{expected.diagnostic(), formula};
  return *std::move(expected);
}

inline void check(const std::optional<Diagnostic>& failure) {
  if (failure) throw Refusal{*failure};
}

/// NaN is a blank, and an infinity #NUM!.
inline Value value_of(double x) {
  return x - x == 0 ? Value::of_number(x) : x != x ? Value{} : Value::of_error(Error::num);
}

/// Refuses one that a double would round, which could make two keys equal.
double exactly(std::int64_t integer);

/// Of a moment that is counted from 1970. #NUM! before the first day of Excel's calendars.
Value serial_of(std::int64_t ticks, std::int64_t ticks_a_day, Epoch epoch);
/// In microseconds from 1970, rounded to Excel's milliseconds. None if there is no such day.
std::optional<std::int64_t> moment_of(double serial, Epoch epoch);

// These need the GIL.

CellValue from_python(nb::handle object, Epoch epoch);
nb::object to_python(const CellValue& value);
/// A `datetime.date`, or with the time a `datetime.datetime`.
nb::object date_to_python(std::int64_t moment, bool with_time);

/// Adds `CellError` and `Epoch`, and has each `Refusal` raised.
void bind_values(nb::module_& module);

}  // namespace filldown::python
