#include "eval/evaluator.hpp"

#include "eval/partial_reads.hpp"
#include "eval/series.hpp"
#include "syntax/result_ranges.hpp"

namespace filldown::eval {
namespace {

// A cell shows a blank as 0, and has no negative zero.
Value shown(Value value) {
  if (value.tag == Tag::blank) return Value::of_number(0);
  if (value.tag == Tag::number) value.number += 0.0;
  return value;
}

Value first_value(const Site& site, const Operand& operand) {
  if (const Series* const series = series_in(operand))
    return rows_of(site, *series, {0, 1}).at(0, 0);
  return site.walker.state().context().first_value(operand, site.scope.as_array);
}

// Of what an operand gives in an array formula, without reading it.
functions::Extent size_of(const Operand& operand) {
  if (operand.deferred() != nullptr) return operand.deferred()->extent;
  if (operand.array() != nullptr) return operand.array()->extent();
  if (operand.references() != nullptr) return operand.references()->extent;
  const functions::Areas* const areas = operand.areas();
  if (areas == nullptr || !areas->is_single()) return {};
  return {areas->first().rows, areas->first().columns};
}

// A copy whose texts outlive the scratch.
std::optional<HeldRange> held_copy(const Array& array, const functions::Context& context) {
  const std::optional<Array> filled = array.filled(context.allowance());
  if (!filled) return {};
  functions::ArrayBuilder builder(filled->extent(), nullptr);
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

void release(ArrayResult& array, Budget& budget) {
  budget.give(std::ssize(array.values) * std::int64_t{sizeof(Value)});
  array.values = std::vector<Value>();
}

OverBudget refusal_at(Cell cell, const Recalculation& recalculation) {
  const Reference own = {{0, true}, {0, true}};
  return {cell, syntax::to_text(own, cell), recalculation.memory_bytes};
}

template <class Use>
auto Evaluator::evaluate(syntax::NodeId node, Cell own, bool as_array, Use use) {
  CellState state(
      {*ast_->registry, ast_->limits, *cells_, *texts_, *pool_, *recalculation_, needed_, own,
       &intersected_, partial_reads_ != nullptr ? &partial_reads_->also_needed : nullptr},
      partial_reads_, lease_);
  Walker walker(*ast_, state);
  const Site site = {walker, node, {.as_array = as_array || ast_->is_array_formula}};
  try {
    Operand operand = walker.defer(node, site.scope);
    if (state.is_exhausted()) operand = Error::num;
    return use(site, operand);
  } catch (const Budget::Exceeded&) {
    throw refusal_at(own, *recalculation_);
  }
}

Value Evaluator::value(syntax::NodeId node, Cell own) {
  return evaluate(node, own, false, [&](const Site& site, const Operand& operand) {
    if (operand.lambda() != nullptr && node == ast_->root) return Value::of_error(Error::calc);
    return first_value(site, operand);
  });
}

std::optional<HeldRange> Evaluator::range(syntax::NodeId node, Cell own, bool as_array) {
  const auto hold = [&](const Site& site, Operand& operand) -> std::optional<HeldRange> {
    const functions::Context& context = site.walker.state().context();
    realise(site, operand);
    for (const syntax::Node& call : ast_->nodes) {
      if (!call.resizes || ast_->children(call)[2] != node) continue;
      const NodeId searched = ast_->children(call)[*searched_argument(call)];
      resize(call, site.walker.defer(searched, site.scope), operand);
    }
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
  return evaluate(node, own, false, [](const Site& /*site*/, const Operand& operand) {
    const functions::Areas* areas = operand.areas();
    return areas != nullptr && areas->is_single() ? std::optional(areas->first()) : std::nullopt;
  });
}

Value Evaluator::result(Cell own, ArrayResult& array, const Wanted& wanted) {
  Budget& budget = texts_->space().budget();
  release(array, budget);
  array = {};
  if (!ast_->is_array_formula) return shown(value(ast_->root, own));
  const auto spread = [&](const Site& site, Operand& operand) {
    if (operand.lambda() != nullptr) return Value::of_error(Error::calc);
    const functions::Extent size = size_of(operand);
    if (size.size() > ast_->limits.array_cells) return Value::of_error(Error::num);
    const Want want = size.size() == 1 || needed_ ? Want::first_value
                      : wanted ? wanted({own.sheet, own.row, own.column, size.rows, size.columns})
                               : Want::all;
    if (want == Want::first_value) return shown(first_value(site, operand));
    array.rows = size.rows;
    array.columns = size.columns;
    array.is_blocked = want == Want::size_as_blocked;
    if (array.is_blocked) return Value::of_error(Error::spill);

    budget.take(size.size() * std::int64_t{sizeof(Value)});
    realise(site, operand);
    const Operand values = site.walker.state().context().values(operand, true);
    const Array* const all = values.array();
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
