#include "values.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

#include <array>
#include <cmath>

namespace filldown::python {
namespace {

/// The serial number of 1970-01-01.
std::int64_t serial_of_1970(Epoch epoch) {
  if (epoch == Epoch::from_1904_01_01) return 24'107;
  return epoch == Epoch::from_1900_01_01 ? 25'567 : 25'569;
}

/// Excel counts a 29 February 1900.
constexpr std::int64_t phantom_day = 60;

CellValue cell_value_of(Value value) {
  if (value.tag == Tag::blank) return {};
  return value.tag == Tag::error ? CellValue(value.error()) : CellValue(value.number);
}

nb::object helper(const char* name) { return nb::module_::import_("filldown._values").attr(name); }

void raise_refusal(const std::exception_ptr& thrown, void* /*payload*/) {
  static constexpr std::array causes = {
      "malformed", "unknown_function", "argument_count", "unsupported", "limit", "system"};
  try {
    std::rethrow_exception(thrown);
  } catch (const Refusal& refusal) {
    const auto& [cause, message, position] = refusal.diagnostic;
    const nb::object error =
        helper("refusal")(nb::bytes(message.data(), message.size()),
                          causes.at(static_cast<std::size_t>(cause)), refusal.formula, position);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
}

}  // namespace

double exactly(std::int64_t integer) {
  const auto x = static_cast<double>(integer);
  if (x < 0x1p63 && static_cast<std::int64_t>(x) == integer) return x;
  refuse("a cell would round " + std::to_string(integer) + "; convert it to a float or to text",
         Diagnostic::Cause::limit);
}

Value serial_of(std::int64_t ticks, std::int64_t ticks_a_day, Epoch epoch) {
  const bool borrows = ticks % ticks_a_day < 0;
  const std::int64_t rest = ticks % ticks_a_day + (borrows ? ticks_a_day : 0);
  std::int64_t day = ticks / ticks_a_day - borrows + serial_of_1970(epoch);
  if (epoch == Epoch::excel_1900 && day <= phantom_day) --day;
  if (day < (epoch == Epoch::excel_1900) && epoch != Epoch::from_1899_12_30) {
    return Value::of_error(Error::num);
  }
  return Value::of_number(static_cast<double>(day) +
                          static_cast<double>(rest) / static_cast<double>(ticks_a_day));
}

std::optional<std::int64_t> moment_of(double serial, Epoch epoch) {
  constexpr double year_1 = -719'162;
  constexpr double year_10000 = 2'932'897;
  const double milliseconds = std::round(serial * 86'400'000);
  double days = static_cast<double>(-serial_of_1970(epoch));
  if (const double day = std::floor(milliseconds / 86'400'000); epoch == Epoch::excel_1900) {
    if (day < 1 || day == phantom_day) return {};
    if (day < phantom_day) ++days;
  }
  const double moment = milliseconds + days * 86'400'000;
  if (moment < year_1 * 86'400'000 || moment >= year_10000 * 86'400'000) return {};
  return static_cast<std::int64_t>(moment) * 1000;
}

CellValue from_python(nb::handle object, Epoch epoch) {
  if (nb::isinstance<nb::float_>(object)) return cell_value_of(value_of(nb::cast<double>(object)));
  if (object.is_none()) return {};
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::int_>(object)) {
    if (std::int64_t small = 0; nb::try_cast(object, small)) return exactly(small);
    refuse("an integer is too large; convert it to a float or to text", Diagnostic::Cause::limit);
  }
  if (nb::isinstance<nb::str>(object)) {
    if (std::string text; nb::try_cast(object, text)) return text;
    refuse("a text is not valid Unicode");
  }
  if (nb::isinstance<Error>(object)) return nb::cast<Error>(object);
  const nb::object simpler = helper("simplified")(object, epoch);
  if (!simpler.is(object)) return from_python(simpler, epoch);
  refuse(std::string("no cell can hold a value of type ") + nb::inst_name(object).c_str(),
         Diagnostic::Cause::unsupported);
}

nb::object to_python(const CellValue& value) { return nb::cast(value); }

nb::object date_to_python(std::int64_t moment, bool with_time) {
  return helper("date_of")(moment, with_time);
}

void bind_values(nb::module_& module) {
  nb::register_exception_translator(raise_refusal);

  nb::enum_<Error> errors(module, "CellError", "A cell's error. `str` gives `#DIV/0!` and so on.");
  int code = 0;
  for (const char* name : {"NULL", "DIV0", "VALUE", "REF", "NAME", "NUM", "NA", "GETTING_DATA",
                           "SPILL", "CONNECT", "BLOCKED", "UNKNOWN", "FIELD", "CALC"}) {
    errors.value(name, static_cast<Error>(++code));
  }
  errors.def("__str__", [](Error error) { return to_string(error); });

  nb::enum_<Epoch>(module, "Epoch")
      .value("excel_1900", Epoch::excel_1900)
      .value("from_1899_12_30", Epoch::from_1899_12_30)
      .value("from_1900_01_01", Epoch::from_1900_01_01)
      .value("from_1904_01_01", Epoch::from_1904_01_01);

  module.def("serial_of", [](std::int64_t microseconds, Epoch epoch) {
    return cell_value_of(serial_of(microseconds, microseconds_a_day, epoch));
  });
  module.def("cell_value", from_python, nb::arg().none(), nb::arg());
}

}  // namespace filldown::python
