#include "formats/xlsx/cell_values.hpp"

#include <cmath>

#include "formats/io/text.hpp"

namespace filldown::formats::xlsx {

CellType cell_type(std::string_view name) {
  if (name == "s") return CellType::shared_string;
  if (name == "str" || name == "inlineStr") return CellType::string;
  if (name == "b") return CellType::boolean;
  if (name == "e") return CellType::error;
  return name == "d" ? CellType::date : CellType::number;
}

std::optional<Value> plain_value(CellType type, std::string_view text, Dialect::Epoch epoch) {
  text = trim(text);
  if (text.empty()) return Value{};
  if (type == CellType::boolean) return Value::of_boolean(is_true(text));
  if (type == CellType::error) return Value::of_error(parse_error(text).value_or(Error::unknown));
  const auto number = type == CellType::date ? parse_date_time(text, epoch) : parse_number(text);
  if (!number) return {};
  return std::isfinite(*number) ? Value::of_number(*number) : Value::of_error(Error::num);
}

}  // namespace filldown::formats::xlsx
