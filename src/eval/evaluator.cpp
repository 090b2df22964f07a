#include "eval/evaluator.hpp"

#include "eval/partial_reads.hpp"
#include "eval/walker.hpp"

namespace filldown::eval {
namespace {

// A cell shows a blank as 0, and has no negative zero.
Value shown(Value value) {
  if (value.tag == Tag::blank) return Value::of_number(0);
  if (value.tag == Tag::number) value.number += 0.0;
  return value;
}

// A copy whose texts outlive the scratch.
std::optional<HeldRange> held_copy(const Array& array, const functions::Context& context) {
  const std::optional<Array> filled = array.filled(context.limits);
  if (!filled) return {};
  functions::ArrayBuilder builder(filled->extent());
  builder.set_all([&](int row, int column) { return filled->at(row, column); });
  context.texts.keep(builder.numbers(), builder.tags(),
                     static_cast<int>(filled->extent().used_size()));
  const auto copy = std::make_shared<const Array>(std::move(builder).finish());
  std::vector<HeldColumn> columns;
  for (const kernel::Column& column : std::span(copy->range().grid.columns, copy->used_columns())) {
    columns.push_back({column, copy});
  }
  return HeldRange(std::move(columns), copy->rows(), copy->columns());
}

}  // namespace

template <class Use>
auto Evaluator::evaluate(syntax::NodeId node, Cell own, bool as_array, Use use) {
  CellState state(
      {*ast_->registry, ast_->limits, *cells_, *texts_, *pool_, *recalculation_, needed_, own,
       &intersected_, partial_reads_ != nullptr ? &partial_reads_->also_needed : nullptr},
      partial_reads_);
  Walker walker(*ast_, state);
  Operand operand = walker.evaluate(node, {.as_array = as_array || ast_->is_array_formula});
  if (state.is_exhausted()) operand = Error::num;
  return use(state.context(), operand);
}

Value Evaluator::value(syntax::NodeId node, Cell own) {
  return evaluate(node, own, false, [&](const functions::Context& context, const Operand& operand) {
    if (operand.lambda() != nullptr && node == ast_->root) return Value::of_error(Error::calc);
    return context.first_value(operand, ast_->is_array_formula);
  });
}

std::optional<HeldRange> Evaluator::range(syntax::NodeId node, Cell own, bool as_array) {
  const auto hold = [&](const functions::Context& context,
                        const Operand& operand) -> std::optional<HeldRange> {
    if (const functions::Areas* areas = operand.areas()) {
      if (!areas->is_single() || !context.may_read(areas->first(), areas->is_foreseen())) return {};
      return HeldRange(*cells_, areas->first(), *pool_);
    }
    if (const Array* array = operand.array()) return held_copy(*array, context);
    if (!operand.is_value() || operand.is_error()) return {};
    return held_copy(Array(operand.value()), context);
  };
  return evaluate(node, own, as_array, hold);
}

std::optional<Area> Evaluator::area(syntax::NodeId node, Cell own) {
  return evaluate(node, own, false, [](const functions::Context&, const Operand& operand) {
    const functions::Areas* areas = operand.areas();
    return areas != nullptr && areas->is_single() ? std::optional(areas->first()) : std::nullopt;
  });
}

Value Evaluator::result(Cell own, ArrayResult& array) {
  array.rows = array.columns = 0;
  array.values.clear();
  if (!ast_->is_array_formula) return shown(value(ast_->root, own));
  const auto spread = [&](const functions::Context& context, const Operand& operand) {
    if (operand.lambda() != nullptr) return Value::of_error(Error::calc);
    const Operand values = context.values(operand, true);
    const Array* all = values.array();
    if (all == nullptr) return shown(values.value());
    if (all->size() > context.limits.array_cells) return Value::of_error(Error::num);
    array.rows = all->rows();
    array.columns = all->columns();
    array.values.reserve(all->size());
    for (int row = 0; row < array.rows; ++row) {
      for (int column = 0; column < array.columns; ++column) {
        array.values.push_back(shown(all->at(row, column)));
      }
    }
    return array.values.front();
  };
  return evaluate(ast_->root, own, true, spread);
}

}  // namespace filldown::eval
