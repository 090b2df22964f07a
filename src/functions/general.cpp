#include "functions/general.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace filldown::functions {

bool Sieve::drops(const Resolver& resolver, Cell cell) const {
  const Resolver::RowState state = resolver.row_state(cell.sheet, cell.row);
  return (state == Resolver::RowState::filtered && filtered_rows) ||
         (state == Resolver::RowState::hidden && hidden_rows) ||
         (subtotals && resolver.is_subtotal(cell));
}

const Operand Arguments::absent_;

Value Arguments::value(int index) {
  const Operand& argument = operand(index);
  if (!argument.is_empty()) return context_.first_value(argument, as_array_);
  if (function_.repeated == 0 && index >= function_.parameter_count) return {};
  const Parameter& parameter = parameter_at(function_, index);
  return index >= size_ || parameter.empty_is_absent ? fallback_of(parameter) : Value{};
}

Value Arguments::coerced(Kind kind, int index) {
  const Value result = context_.coerce(kind, value(index));
  if (result.tag != Tag::error) return result;
  fail(result.error());
  return {};
}

int Arguments::integer(int index) {
  constexpr double limit = (1 << 30) - 1;
  return static_cast<int>(std::clamp(coerced(Kind::whole, index).number, -limit, limit));
}

std::string_view Arguments::text(int index) {
  const Value result = coerced(Kind::text, index);
  return result.tag == Tag::text ? view(result) : std::string_view();
}

Array Arguments::array(int index) {
  return has(index) ? array_of(operand(index)) : Array(value(index));
}

std::vector<Array> Arguments::arrays(int index) {
  const Areas* areas = operand(index).areas();
  if (areas == nullptr) return {array(index)};
  std::vector<Array> result;
  for (const Area& part : areas->all()) result.push_back(context_.read(part, areas->is_foreseen()));
  return result;
}

PartlyRead Arguments::partly(int index) {
  const Areas* areas = operand(index).areas();
  if (areas == nullptr || !areas->is_single()) return PartlyRead(context_, array(index));
  return {context_, areas->first(), areas->is_foreseen()};
}

std::vector<PartlyRead> Arguments::each_partly(int index) {
  const Areas* areas = operand(index).areas();
  if (areas == nullptr) return {partly(index)};
  std::vector<PartlyRead> result;
  for (const Area& part : areas->all()) result.emplace_back(context_, part, areas->is_foreseen());
  return result;
}

Area Arguments::area(int index) {
  const Operand& argument = operand(index);
  if (const Areas* areas = argument.areas(); areas != nullptr && areas->is_single()) {
    return areas->first();
  }
  fail(argument.is_error() ? argument.value().error() : Error::value);
  return {context_.own.sheet, context_.own.row, context_.own.column, 1, 1};
}

Array Arguments::array_of(const Operand& operand) {
  const bool is_union = operand.areas() != nullptr && !operand.areas()->is_single();
  if (is_union || operand.lambda() != nullptr) fail(Error::value);
  const Operand values = context_.values(operand, true);
  if (values.is_value()) return Array(values.value());
  if (std::optional<Array> filled = values.array()->filled(context_.allowance()))
    return *std::move(filled);
  fail(Error::num);
  return Array(Value{});
}

Value Arguments::element_of(const Operand& operand) const {
  if (operand.lambda() != nullptr) return Value::of_error(Error::calc);
  const Operand values = context_.values(operand, true);
  return values.is_value() ? values.value() : Value::of_error(Error::calc);
}

const Resolver& Arguments::resolver() const {
  static const Resolver none;
  const Resolver* host = context_.cells.resolver();
  return host != nullptr ? *host : none;
}

Operand Arguments::call(std::string_view name, std::initializer_list<Operand> arguments) {
  const Function* function = context_.registry.find(name);
  if (function == nullptr) throw std::logic_error("no function is named " + std::string(name));
  return call(*function, std::span(arguments.begin(), arguments.size()));
}

}  // namespace filldown::functions
