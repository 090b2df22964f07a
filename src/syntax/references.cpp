#include "syntax/references.hpp"

#include <algorithm>
#include <tuple>

#include "functions/function.hpp"
#include "syntax/spelling.hpp"
#include "syntax/token_tree.hpp"

namespace filldown::syntax {

namespace {

std::optional<std::int64_t> column_of(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns, upper_case(name), upper_case);
  const std::int64_t index = found - table.columns.begin();
  if (found == table.columns.end() || index >= table.area.columns) return {};
  return table.area.column + index;
}

}  // namespace

Reference ordered(Reference reference) {
  const auto order = [](Coordinate& first, Coordinate& last) {
    if (first.relative == last.relative && first.index > last.index) std::swap(first, last);
  };
  order(reference.top, reference.bottom);
  order(reference.left, reference.right);
  return reference;
}

Reference wrapped(Reference reference, Cell own) {
  const auto wrap = [](Coordinate& c, std::int32_t from, std::int32_t count) {
    if (c.relative) c.index = (c.from(from) + count) % count - from;
  };
  wrap(reference.top, own.row, max_rows);
  wrap(reference.bottom, own.row, max_rows);
  wrap(reference.left, own.column, max_columns);
  wrap(reference.right, own.column, max_columns);
  return reference;
}

std::optional<int> fixed_length(Coordinate first, Coordinate last) {
  if (first.relative != last.relative) return {};
  return last.index - first.index + 1;
}

Side side_between(Coordinate first, Coordinate last) {
  return {last.index - first.index, (last.relative ? 1 : 0) - (first.relative ? 1 : 0)};
}

bool have_one_size(const Reference& a, const Reference& b) {
  return side_between(a.top, a.bottom) == side_between(b.top, b.bottom) &&
         side_between(a.left, a.right) == side_between(b.left, b.right);
}

bool is_never_one_cell(const Reference& reference) {
  return fixed_length(reference.top, reference.bottom).value_or(1) != 1 ||
         fixed_length(reference.left, reference.right).value_or(1) != 1;
}

std::optional<Reference> cells_of(const Table& table, const TableReference& part) {
  using Rows = TableReference::Rows;
  const Area& area = table.area;
  std::optional<std::int64_t> left = area.column;
  std::optional<std::int64_t> right = std::int64_t{area.column} + area.columns - 1;
  if (!part.first_column.empty()) left = right = column_of(table, part.first_column);
  if (!part.last_column.empty()) right = column_of(table, part.last_column);

  std::int64_t top = area.row;
  std::int64_t end = top + area.rows;
  const std::int64_t data_top = top + table.header_rows;
  const std::int64_t data_end = end - table.totals_rows;
  switch (part.rows) {
    case Rows::all: break;
    case Rows::headers: end = data_top; break;
    case Rows::totals: top = data_end; break;
    case Rows::headers_and_data: end = data_end; break;
    case Rows::data_and_totals: top = data_top; break;
    case Rows::data:
    case Rows::this_row: std::tie(top, end) = std::tie(data_top, data_end); break;
  }
  if (!left || !right || top >= end) return {};

  const auto absolute = [](std::int64_t index) {
    return Coordinate{static_cast<std::int32_t>(std::clamp<std::int64_t>(index, -1, max_rows))};
  };
  Reference cells{absolute(top), absolute(*left), absolute(end - 1), absolute(*right), area.sheet};
  if (part.rows == Rows::this_row) cells.top = cells.bottom = {0, true};
  return is_valid(cells) ? std::optional(cells) : std::nullopt;
}

const Node& behind_variables(const Ast& ast, NodeId id) {
  while (ast[id].kind == NodeKind::variable) id = ast[id].index;
  return ast[id];
}

bool is_never_zero(const Ast& ast, NodeId position) {
  const Node& node = behind_variables(ast, position);
  if (node.kind == NodeKind::constant) return node.value.number >= 1;
  return node.kind == NodeKind::call && (node.function->id == BodyId::match_position ||
                                         node.function->id == BodyId::found_position);
}

bool is_always_zero(const Ast& ast, NodeId position) {
  const Node& node = behind_variables(ast, position);
  return node.kind == NodeKind::missing ||
         (node.kind == NodeKind::constant && node.value.number == 0);
}

}  // namespace filldown::syntax
