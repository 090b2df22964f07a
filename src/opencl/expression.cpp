#include "opencl/expression.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace filldown::opencl {
namespace {

std::string digits(double x, std::chars_format format) {
  std::array<char, 32> text = {};
  return {text.data(), std::to_chars(text.begin(), text.end(), x, format).ptr};
}

unsigned plain_tags(TagSet type) { return static_cast<unsigned>(type - TagSet::error); }

}  // namespace

std::string c_double(double x) {
  const std::string sign = std::signbit(x) ? "-" : "";
  const double size = std::fabs(x);
  if (std::isinf(x)) return sign + "INFINITY";
  if (size < 1e15 && size == std::floor(size)) {
    return sign + digits(size, std::chars_format::fixed) + ".0";
  }
  return sign + "0x" + digits(size, std::chars_format::hex) + " /* " +
         digits(x, std::chars_format::general) + " */";
}

Form form_of(TagSet type) {
  if (std::popcount(plain_tags(type)) > 1) return Form::value;
  return overlaps(type, TagSet::error) ? Form::result : Form::plain;
}

std::string_view c_type(Form form) {
  constexpr std::array names = {"double", "Result", "Value"};
  return names.at(static_cast<std::size_t>(form));
}

std::string_view c_name(Tag tag) {
  constexpr std::array names = {"NUMBER", "BLANK", "BOOLEAN", "TEXT", "ERROR"};
  return names.at(static_cast<std::size_t>(tag));
}

Expression Expression::variable(std::string name, TagSet type) {
  const unsigned tags = plain_tags(type);
  return {std::move(name), form_of(type),
          tags == 0 ? Tag::number : static_cast<Tag>(std::countr_zero(tags))};
}

Expression Expression::literal(Value value) {
  if (value.tag != Tag::error) return {c_double(value.number), Form::plain, value.tag};
  return {"error(" + std::to_string(static_cast<int>(value.error())) + ")", Form::result};
}

std::string Expression::as(Form wanted) const {
  if (wanted == form) return text;
  if (wanted == Form::plain) return text + ".number";
  if (wanted == Form::result)
    return (form == Form::plain ? "number(" : "step_result(") + text + ")";
  return (form == Form::plain ? "tagged(" : "step_value(") + text + ", " +
         std::string(c_name(tag)) + ")";
}

std::string Expression::error() const {
  if (form == Form::plain) return "OK";
  return form == Form::result ? text + ".error" : "error_in(" + text + ")";
}

}  // namespace filldown::opencl
