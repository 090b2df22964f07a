#include "syntax/result_ranges.hpp"

#include <algorithm>

#include "functions/function.hpp"
#include "syntax/references.hpp"

namespace filldown::syntax {

namespace {

// The far end of a span that starts at `start` and is as long as the one from `first` to `last`.
std::optional<Coordinate> matching_end(Coordinate start, Coordinate first, Coordinate last,
                                       std::int32_t own, std::int32_t count) {
  const int step = int{start.relative} + int{last.relative} - int{first.relative};
  if (step < 0 || step > 1 || last.from(own) < first.from(own)) return {};
  const Coordinate end{start.index + last.index - first.index, step == 1};
  return end.from(own) >= count - 1 ? Coordinate{count - 1} : end;
}

bool match_shape(Reference& summed, const Reference& tested, Cell own) {
  const auto bottom = matching_end(summed.top, tested.top, tested.bottom, own.row, max_rows);
  const auto right = matching_end(summed.left, tested.left, tested.right, own.column, max_columns);
  const bool is_crossed = summed.bottom.from(own.row) < summed.top.from(own.row) ||
                          summed.right.from(own.column) < summed.left.from(own.column);
  if (!bottom || !right || is_crossed) return false;
  summed.bottom = *bottom;
  summed.right = *right;
  return true;
}

// Empty if its size changes as the formula is filled.
std::optional<Area> rigid_area(const Reference& cells, Cell own) {
  const auto rows = fixed_length(cells.top, cells.bottom);
  const auto columns = fixed_length(cells.left, cells.right);
  if (!rows || !columns) return {};
  return Area{0, cells.top.from(own.row), cells.left.from(own.column), *rows, *columns};
}

}  // namespace

std::optional<int> searched_argument(const Node& node) {
  using functions::Conditional;
  using functions::Search;
  if (node.kind != NodeKind::call || node.child_count != 3) return {};
  const auto* conditional = node.function->method_as<Conditional>();
  if (conditional != nullptr && conditional->values == Conditional::ValuesAt::last) return 0;
  const auto* search = node.function->method_as<Search>();
  if (search != nullptr && search->form == Search::Form::vector) return 1;
  return {};
}

bool looks_up(const Node& call) { return call.function->method_as<functions::Search>() != nullptr; }

Area resized(const Node& call, const Area& searched, const Area& results) {
  Area area = results;
  if (!looks_up(call)) {
    area.rows = searched.rows;
    area.columns = searched.columns;
  } else if (results.rows == 1 || results.columns == 1) {
    // A column grows down, and a row or one cell to the right.
    std::int32_t& length = results.rows > 1 ? area.rows : area.columns;
    length = std::max({length, searched.rows, searched.columns});
  }
  area.rows = std::min(area.rows, std::max(results.rows, max_rows - area.row));
  area.columns = std::min(area.columns, std::max(results.columns, max_columns - area.column));
  return area;
}

bool resize_in_tree(Ast& ast, const Node& call, Cell own) {
  const std::span<const NodeId> arguments = ast.children(call);
  const Node& first = behind_variables(ast, arguments[*searched_argument(call)]);
  const Node& third = behind_variables(ast, arguments[2]);
  if (first.kind != NodeKind::reference || third.kind != NodeKind::reference) return false;
  const Reference searched = ast.references[first.index];
  Reference& results = ast.references[third.index];
  if (have_one_size(searched, results)) return true;
  // A definition has other uses.
  if (ast[arguments[2]].kind == NodeKind::variable) return false;
  if (!looks_up(call)) return match_shape(results, searched, own);

  const std::optional<Area> keys = rigid_area(searched, own);
  const std::optional<Area> given = rigid_area(results, own);
  if (!keys || !given) return false;
  const Area read = resized(call, *keys, *given);
  results.bottom.index += read.rows - given->rows;
  results.right.index += read.columns - given->columns;
  return true;
}

}  // namespace filldown::syntax
