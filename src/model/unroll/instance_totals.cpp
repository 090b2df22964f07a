// Totals become chains of steps on single values, so that a loop's results feed an accumulator, and
// constant cells drop out. The chains add in the order that the sheet's own plans do.

#include <algorithm>
#include <cmath>

#include "functions/calling.hpp"
#include "model/unroll/instance.hpp"
#include "plan/ir/shape.hpp"
#include "plan/strategies/folds.hpp"

namespace filldown::kernel {
#include "statistics/conditional.cl"
}

namespace filldown::model {

using functions::Fold;
using plan::NodeId;
using plan::Shape;

// An operand of a list: cells of the sheet, or else a window or a single value.
struct Instance::View {
  std::optional<Place> place;
  StepId step = pending;
  int rows = 1;
  int columns = 1;
  // Cells past these are blank.
  int used_rows = 1;
  int used_columns = 1;
  // As the plan sees it; null unless it is a place.
  const Reference* cells = nullptr;

  bool is_short() const { return cells != nullptr ? plan::is_short(*cells) : rows * columns == 1; }
  Shape shape() const { return cells != nullptr ? plan::shape_of(*cells) : Shape::fixed; }
  bool is_like(const View& other) const { return rows == other.rows && columns == other.columns; }
};

// Unchecked, and with the first error of its terms.
class Instance::Total {
 public:
  Total(Steps& steps, const Fold& its_fold, StepId start = unmade)
      : fold(its_fold),
        steps_(steps),
        identity_(steps.number(fold.identity)),
        total_(start != unmade ? start : identity_) {}

  void append(StepId term) { total_ = combined(total_, term); }
  void prepend(StepId term) { total_ = combined(term, total_); }
  StepId unchecked() const { return total_; }
  StepId checked() const {
    const bool may_overflow = fold.checked_combine != BodyId::none;
    return may_overflow ? steps_.call(BodyId::checked_total, {total_}) : total_;
  }

  const Fold& fold;

 private:
  StepId combined(StepId a, StepId b) const {
    if (a == identity_ || b == identity_) return a == identity_ ? b : a;
    return steps_.call(fold.combine, {a, b});
  }

  Steps& steps_;
  StepId identity_;
  StepId total_;
};

Instance::View Instance::view_of(NodeId id, Reading reading) {
  View view = {place_of(id)};
  const auto take_size = [&](const kernel::Range& range) {
    std::tie(view.rows, view.columns, view.used_rows, view.used_columns) =
        std::tie(range.rows, range.columns, range.used_rows, range.used_columns);
  };
  if (view.place) {
    constexpr std::int64_t most_cells_taken_as_used = 1024;
    const Area seen = view.place->seen();
    view.cells = &graph_[id].as<plan::op::Range>()->cells;
    take_size(geometry::cell_count(seen) > most_cells_taken_as_used
                  ? sheet_.hold(*view.place).range()
                  : kernel::Range{{}, 0, 0, seen.rows, seen.columns, seen.rows, seen.columns});
  } else if (view.step = value(id, reading); view.step >= 0 && graph_[id].is_range()) {
    take_size(steps_.windows[steps_[view.step].slot].range());
  }
  return view;
}

StepId Instance::cell_in(const View& view, int row, int column, Reading reading) {
  if (sheet_.is_exhausted()) return unsuited;
  if (view.place) return sheet_.read(view.place->at(row, column), reading);
  if (view.step < 0 || steps_[view.step].kind != plan::StepKind::window) return view.step;
  const kernel::Value x = kernel::cell(steps_.windows[steps_[view.step].slot].range(), row, column);
  return steps_.constant(functions::as_value(x));
}

// No strategy sees a call that is made once for a group, or by the general evaluator.
bool Instance::keeps_order(const plan::Node& node) const {
  return node.is_invariant || is_pinned_ || sheet_.is_iterating;
}

// Otherwise the body is quicker, for it is called once.
bool Instance::is_unrolled(const plan::Node& node) const {
  return !keeps_order(node) || std::ranges::any_of(node.operands, [&](NodeId id) {
    const std::optional<Place> place = place_of(id);
    return !place || sheet_.slice.meets(place->area);
  });
}

// As the scans of index/window_scan.hpp. A total that is `remembered_as` something is shared by all
// ranges that start in the same cell.
void Instance::add_range(Total& total, const View& view, bool in_order, const Term& term,
                         const void* remembered_as) {
  const auto append_rows = [&](Total& to, int first, int end) {
    for (int row = first; row < std::min(end, view.used_rows) && to.unchecked() != unsuited;
         ++row) {
      for (int column = 0; column < view.used_columns; ++column) to.append(term(row, column));
    }
  };
  const bool is_first = total.unchecked() == steps_.number(total.fold.identity);
  if (view.is_short() || (in_order && !is_first)) return append_rows(total, 0, view.rows);

  const Shape shape = in_order ? Shape::fixed : view.shape();
  int border = shape == Shape::shrinking ? view.rows : 0;
  if (shape == Shape::sliding && view.rows > 1) {
    border = view.rows - view.place->seen().row % view.rows;
  }
  Total tail(steps_, total.fold);
  for (int row = std::min(border, view.used_rows) - 1; row >= 0; --row) {
    for (int column = view.used_columns - 1; column >= 0; --column) tail.prepend(term(row, column));
  }
  total.append(tail.unchecked());

  if (border > 0 || remembered_as == nullptr || !view.place || sheet_.is_iterating) {
    Total head(steps_, total.fold);
    append_rows(head, border, view.rows);
    return total.append(head.unchecked());
  }
  Place start = *view.place;
  (start.is_turned ? start.area.columns : start.area.rows) = 1;
  std::vector<StepId>& known = sheet_.prefixes[{remembered_as, start.key()}];
  int row = std::min(static_cast<int>(known.size()), view.used_rows);
  Total head(steps_, total.fold, row > 0 ? known[row - 1] : unmade);
  for (; row < view.used_rows && head.unchecked() != unsuited; ++row) {
    append_rows(head, row, row + 1);
    if (head.unchecked() >= 0) known.push_back(head.unchecked());
  }
  total.append(head.unchecked());
}

void Instance::add_cells(Total& total, const View& view, bool in_order, bool meets_no_error,
                         Reading reading) {
  const Fold& fold = total.fold;
  const TagSet ignored = meets_no_error ? TagSet::error : TagSet::none;
  const auto term = [&](int row, int column) {
    const StepId cell = cell_in(view, row, column, reading);
    const TagSet type = cell >= 0 ? steps_[cell].type - ignored : TagSet::any;
    if ((fold.part == kernel::COUNT_PART && type == TagSet::number) ||
        (fold.part == kernel::FILLED_PART && !overlaps(type, TagSet::blank))) {
      return steps_.number(1);
    }
    return steps_.call(fold.term,
                       {fold.is_inclusive ? steps_.call(BodyId::inclusively, {cell}) : cell});
  };
  // A count is exact in any order.
  add_range(total, view, in_order || kernel::is_count_part(fold.part), term,
            meets_no_error ? static_cast<const void*>(&fold.term) : &fold);
}

StepId Instance::fold(const plan::Node& node, bool meets_no_error, Reading reading) {
  if (!is_unrolled(node)) return plain_call(node, reading);
  Total total(steps_, *node.as<plan::op::Call>()->function->method_as<Fold>());
  for (const NodeId id : node.operands) {
    add_cells(total, view_of(id, reading), keeps_order(node), meets_no_error, reading);
  }
  return total.checked();
}

StepId Instance::running_total(const plan::op::Earlier& earlier, Reading reading) {
  const Direction direction = graph_.subject().direction;
  const Cell own = order::oriented(own_, direction);
  const int rows = own.row - earlier.distance + 1 - earlier.top;
  const Area line = {own.sheet, earlier.top, own.column, rows, 1};
  const Place place = {order::oriented(line, direction), direction == Direction::across};
  Total total(steps_, *earlier.fold);
  add_cells(total, {place, pending, rows, 1, rows, 1}, true, false, reading);
  return total.unchecked();
}

StepId Instance::products(const plan::Node& node, Reading reading) {
  if (!is_unrolled(node)) return plain_call(node, reading);
  std::vector<View> factors;
  for (const NodeId id : node.operands) factors.push_back(view_of(id, reading));
  View all = factors.front();
  bool in_order = keeps_order(node);
  for (const View& factor : factors) {
    if (!factor.place && factor.step < 0) return factor.step;
    if (!factor.is_like(all)) return plain_call(node, reading);
    in_order = in_order || factor.shape() != all.shape();
    all.used_rows = std::max(all.used_rows, factor.used_rows);
    all.used_columns = std::max(all.used_columns, factor.used_columns);
  }

  const Fold& sum = plan::fold_of(graph_, BodyId::sum_of);
  // The terms of each factor that may be errors.
  std::vector<std::map<std::pair<int, int>, StepId>> failing(factors.size());
  const auto term = [&](int row, int column) {
    Total product(steps_, plan::fold_of(graph_, BodyId::product_of));
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const StepId x = steps_.call(sum.term, {cell_in(factors[i], row, column, reading)});
      if (x >= 0 && overlaps(steps_[x].type, TagSet::error)) failing[i][{row, column}] = x;
      product.append(x);
    }
    return product.unchecked();
  };
  Total total(steps_, sum);
  add_range(total, all, in_order, term, nullptr);

  // The first error is that of the first factor to have one. Those of a lone factor, or of the
  // last, come out of the sum in the right order.
  std::erase_if(failing, [](const auto& terms) { return terms.empty(); });
  StepId result = total.checked();
  for (auto factor = std::ssize(failing) - 2; factor >= 0; --factor) {
    StepId first = failing[factor].begin()->second;
    for (const auto& [at, x] : failing[factor]) first = steps_.call(BodyId::after_cell, {first, x});
    result = steps_.call(BodyId::after_cell, {first, result});
  }
  return result;
}

StepId Instance::conditional(const plan::Node& node, Reading reading) {
  using ValuesAt = functions::Conditional::ValuesAt;
  const auto& method = *node.as<plan::op::Call>()->function->method_as<functions::Conditional>();
  std::span<const NodeId> operands = node.operands;
  NodeId totalled = operands.front();
  if (method.values == ValuesAt::first) operands = operands.subspan(1);
  if (method.values == ValuesAt::last && !graph_.constant_of(operands.back())) {
    totalled = operands.back();
  } else if (method.values == ValuesAt::last &&
             std::isfinite(graph_.constant_of(operands.back())->number)) {
    return plain_call(node, reading);
  }
  const View values = view_of(totalled, Reading::perhaps);

  struct Criterion {
    View cells;
    StepId relation;
    StepId operand;
  };
  std::vector<Criterion> criteria;
  View all = values;
  const auto varies = [&](const View& view) {
    return view.place && sheet_.slice.meets(view.place->area);
  };
  bool is_plain = !values.place;
  bool any_varies = varies(values);
  for (; operands.size() >= 3; operands = operands.subspan(3)) {
    const Criterion criterion = {view_of(operands[0], Reading::perhaps),
                                 value(operands[1], reading), value(operands[2], reading)};
    if (std::min(criterion.relation, criterion.operand) < 0) {
      return std::min(criterion.relation, criterion.operand);
    }
    // Bands over fixed ranges add in an order of their own.
    const bool is_key = criterion.relation == steps_.number(kernel::EQUAL_TO);
    if (method.adds && !keeps_order(node) && !is_key && !graph_[operands[1]].is_invariant &&
        values.shape() == Shape::fixed && !values.is_short()) {
      return unsuited;
    }
    is_plain = is_plain || !criterion.cells.place || !criterion.cells.is_like(values);
    any_varies = any_varies || varies(criterion.cells);
    all.used_rows = std::max(all.used_rows, criterion.cells.used_rows);
    all.used_columns = std::max(all.used_columns, criterion.cells.used_columns);
    // Those that rule out a cell for all scenarios spare reading it.
    criteria.insert(varies(criterion.cells) ? criteria.end() : criteria.begin(), criterion);
  }
  if (is_plain || !any_varies) return plain_call(node, reading);

  const StepId no = steps_.number(0);
  const auto is_met = [&](int row, int column) {
    Total met(steps_, plan::fold_of(graph_, BodyId::product_of));
    for (const auto& [cells, relation, operand] : criteria) {
      const StepId cell =
          row < all.used_rows ? cell_in(cells, row, column, Reading::perhaps) : steps_.constant({});
      const StepId one = steps_.call(BodyId::criterion_met, {cell, relation, operand});
      if (one == no) return no;
      met.append(one);
    }
    return met.unchecked();
  };
  const bool is_count = method.aggregate == kernel::COUNT_MATCHES;
  const bool is_extreme = !is_count && !method.adds;
  const BodyId part = !is_extreme                               ? BodyId::sum_of
                      : method.aggregate == kernel::MIN_MATCHES ? BodyId::min_of
                                                                : BodyId::max_of;
  Total total(steps_, plan::fold_of(graph_, part));
  Total count(steps_, plan::fold_of(graph_, BodyId::count_of));
  for (int row = 0; row < all.used_rows && total.unchecked() != unsuited; ++row) {
    for (int column = 0; column < all.used_columns; ++column) {
      const StepId met = is_met(row, column);
      if (is_count) total.append(met);
      if (is_count || met == no) continue;
      const StepId x = cell_in(values, row, column, Reading::perhaps);
      total.append(steps_.select(met, steps_.call(total.fold.term, {x}),
                                 steps_.number(total.fold.identity)));
      if (method.aggregate == kernel::SUM_MATCHES) continue;
      count.append(steps_.select(met, steps_.call(BodyId::count_term, {x}), no));
    }
  }
  if (is_count) {
    const double unused = static_cast<double>(all.rows) * all.columns -
                          static_cast<double>(all.used_rows) * all.used_columns;
    if (unused > 0)
      total.append(steps_.select(is_met(all.used_rows, 0), steps_.number(unused), no));
    return total.unchecked();
  }
  const StepId checked = steps_.call(BodyId::checked_total, {total.unchecked()});
  if (method.aggregate == kernel::SUM_MATCHES) return checked;
  return steps_.call(is_extreme ? BodyId::extreme_or_zero : BodyId::mean,
                     {checked, count.unchecked()});
}

}  // namespace filldown::model
