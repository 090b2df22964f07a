#include <algorithm>

#include "index/windows.hpp"
#include "plan/ir/shape.hpp"
#include "plan/strategies/folds.hpp"
#include "plan/strategies/strategy.hpp"

namespace filldown::plan {
namespace {

using functions::Fit;
using functions::ScatterField;
using Use = op::Part::Use;

constexpr TagSet numeric = TagSet::number | TagSet::error;

std::optional<Reference> moving_range(const Graph& graph, NodeId id) {
  const auto* range = graph[id].as<op::Range>();
  return range != nullptr && moves(range->cells) ? std::optional(range->cells) : std::nullopt;
}

// Whether all operands are ranges, and each stands in a relation to the first.
bool all_ranges(const Graph& graph, const Operands& operands,
                bool (*related)(const Reference&, const Reference&)) {
  const auto* first = graph[operands.front()].as<op::Range>();
  return first != nullptr && std::ranges::all_of(operands, [&](NodeId id) {
           const auto* range = graph[id].as<op::Range>();
           return range != nullptr && related(first->cells, range->cells);
         });
}

bool move_together(const Reference& a, const Reference& b) {
  return moves(a) && shape_of(a) == shape_of(b) && width_of(a) == width_of(b) &&
         a.bottom.index - a.top.index == b.bottom.index - b.top.index;
}

bool are_short_and_alike(const Reference& a, const Reference& b) {
  return is_short(a) && width_of(a) == width_of(b) && height_of(a) == height_of(b);
}

// What a scan of totals over `range` gives.
NodeId scanned_total(Graph& graph, NodeId build, NodeId range, TagSet type) {
  return graph.part(build, 0, moving_range(graph, range) ? Use::column : Use::uniform, type);
}

void append_terms(Graph& graph, const Fold& fold, NodeId operand, Operands& terms) {
  const bool is_count = kernel::is_count_part(fold.part);
  const std::optional<Reference> cells = moving_range(graph, operand);
  if (is_few_cells(graph, operand)) {
    const Operands own = terms_of(graph, fold, few_cells(graph, {operand}));
    terms.insert(terms.end(), own.begin(), own.end());
  } else if (is_count && cells) {
    const int offset = (cells->top.relative ? cells->top : cells->bottom).index;
    const NodeId build = graph.build(index::window_count({fold.part, offset}), {operand});
    terms.push_back(graph.probe(BodyId::count_in_window,
                                {graph.part(build, 0, Use::flat), graph.add(op::Position{})}));
  } else {
    const NodeId build = graph.build(index::window_fold({fold.part}), {operand});
    terms.push_back(scanned_total(graph, build, operand, is_count ? TagSet::number : numeric));
  }
}

NodeId count_cells(Graph& graph, const Operands& cells) {
  const Fold& fold = fold_of(graph, BodyId::count_of);
  return combined(graph, fold, terms_of(graph, fold, cells));
}

// A few cells, after the first pass of spread.cl.
struct Centred {
  Operands cells;
  NodeId count;
  NodeId mean;
};

Centred centred(Graph& graph, Operands cells) {
  NodeId pivot = graph.mode(0);
  for (std::size_t i = cells.size(); i-- > 0;) {
    const NodeId cell = cells[i];
    pivot =
        graph[cell].type == TagSet::number ? cell : graph.call(BodyId::first_number, {cell, pivot});
  }
  NodeId offsets = graph.mode(0);
  for (const NodeId cell : cells) offsets = graph.call(BodyId::plus_offset, {offsets, cell, pivot});
  const NodeId count = count_cells(graph, cells);
  return {std::move(cells), count, graph.call(BodyId::centre_from, {pivot, offsets, count})};
}

NodeId deviations(Graph& graph, const Centred& x, const Centred& y) {
  NodeId sum = graph.mode(0);
  for (std::size_t i = 0; i < x.cells.size(); ++i) {
    sum = graph.call(BodyId::plus_deviations, {sum, x.cells[i], x.mean, y.cells[i], y.mean});
  }
  return sum;
}

// By field.
using Scatter = std::array<NodeId, functions::scatter_fields>;

Centred paired(Graph& graph, Operands cells, const Operands& partners) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if ((graph[cells[i]].type | graph[partners[i]].type) == TagSet::number) continue;
    cells[i] = graph.call(BodyId::if_paired, {cells[i], partners[i]});
  }
  return centred(graph, std::move(cells));
}

Scatter unrolled_scatter(Graph& graph, const Operands& ranges) {
  const Operands ys = few_cells(graph, {ranges[0]});
  const Operands xs = few_cells(graph, {ranges[1]});
  const Centred y = paired(graph, ys, xs);
  const Centred x = paired(graph, xs, ys);
  const NodeId products = after_cells(graph, ys, after_cells(graph, xs, deviations(graph, x, y)));
  return {products, deviations(graph, x, x), deviations(graph, y, y), x.mean, y.mean, x.count};
}

// For FORECAST, whose x may vary while its line does not.
Scatter fixed_scatter(Graph& graph, const Operands& ranges) {
  Scatter scatter = {};
  for (int field = 0; field < functions::scatter_fields; ++field) {
    scatter[field] = graph.call(BodyId::scatter_field, {graph.mode(field), ranges[0], ranges[1]});
  }
  return scatter;
}

Scatter scanned_scatter(Graph& graph, const Operands& ranges, const Fit& fit) {
  int wanted = 0;
  for (const ScatterField field : fit.fields) wanted |= 1 << static_cast<int>(field);
  const NodeId build = graph.build(index::window_scatter({wanted}), ranges);
  Scatter scatter = {};
  for (int field = 0; field < functions::scatter_fields; ++field) {
    scatter[field] = graph.part(build, field, Use::column, field == 0 ? numeric : TagSet::number);
  }
  return scatter;
}

}  // namespace

Planned plan(Graph& graph, const Operands& operands, const Fold& fold) {
  Operands terms;
  for (const NodeId operand : operands) append_terms(graph, fold, operand, terms);
  return combined(graph, fold, std::move(terms));
}

Planned plan(Graph& graph, const Operands& operands, const functions::Products& /*products*/) {
  const Fold& sum = fold_of(graph, BodyId::sum_of);
  if (all_ranges(graph, operands, are_short_and_alike)) {
    const Operands cells = few_cells(graph, operands);
    const Operands factors = terms_of(graph, sum, cells);
    const std::size_t size = cells.size() / operands.size();
    Operands terms(factors.begin(), factors.begin() + static_cast<std::ptrdiff_t>(size));
    for (std::size_t i = size; i < factors.size(); ++i) {
      terms[i % size] = graph.call(BodyId::combine_product, {terms[i % size], factors[i]});
    }
    // Errors in the last range come out of the sum in the right order.
    const Operands earlier(cells.begin(), cells.end() - static_cast<std::ptrdiff_t>(size));
    return after_cells(graph, earlier, combined(graph, sum, std::move(terms)));
  }
  if (!all_ranges(graph, operands, move_together)) return std::nullopt;
  const NodeId build = graph.build(index::window_products(), operands);
  return combined(graph, sum, {scanned_total(graph, build, operands.front(), numeric)});
}

Planned plan(Graph& graph, const Operands& operands, const functions::Deviations& method) {
  const bool is_inclusive = method.is_inclusive;
  if (std::ranges::all_of(operands, [&](NodeId id) { return is_few_cells(graph, id); })) {
    Operands cells = few_cells(graph, operands);
    for (NodeId& cell : cells) cell = is_inclusive ? graph.call(BodyId::inclusively, {cell}) : cell;
    const Centred x = centred(graph, std::move(cells));
    return graph.call(BodyId::checked_total, {deviations(graph, x, x)});
  }
  if (std::ranges::any_of(operands, [&](NodeId id) { return graph[id].is_recurrent; })) {
    return std::nullopt;
  }
  const NodeId scan = graph.build(index::window_deviations(method), operands);
  const NodeId squares = graph.part(scan, 0, Use::column, numeric);
  return graph.call(BodyId::checked_total, {squares});
}

Planned plan(Graph& graph, const Operands& given, const Fit& fit) {
  Operands operands(given.begin(), given.end() - 2);
  const Operands ranges(given.end() - 2, given.end());
  Scatter scatter;
  if (graph[ranges[0]].is_invariant && graph[ranges[1]].is_invariant) {
    scatter = fixed_scatter(graph, ranges);
  } else if (all_ranges(graph, ranges, are_short_and_alike)) {
    scatter = unrolled_scatter(graph, ranges);
  } else if (all_ranges(graph, ranges, move_together)) {
    scatter = scanned_scatter(graph, ranges, fit);
  } else {
    return std::nullopt;
  }
  const functions::Function& finish = graph.registry().body(fit.finish);
  for (std::size_t i = 0; std::ssize(operands) < finish.slot_count; ++i) {
    operands.push_back(scatter[static_cast<std::size_t>(fit.fields.at(i))]);
  }
  return graph.call(finish, std::move(operands));
}

}  // namespace filldown::plan
