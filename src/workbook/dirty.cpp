#include "workbook/dirty.hpp"

#include <algorithm>

namespace filldown::workbook {
namespace {

/// Rows or columns from `first` to before `end`.
struct Interval {
  std::int32_t first = 0;
  std::int32_t end = 0;
};

/// The positions in `own` from which the range with the ends `a` and `b` meets `changed`.
Interval readers_of(Interval changed, Coordinate a, Coordinate b, Interval own) {
  const auto first_reaching = [&](Coordinate end, std::int32_t bound) {
    if (end.relative) return std::clamp(bound - end.index, own.first, own.end);
    return end.index >= bound ? own.first : own.end;
  };
  return {std::min(first_reaching(a, changed.first), first_reaching(b, changed.first)),
          std::max(first_reaching(a, changed.end), first_reaching(b, changed.end))};
}

/// The part of a node that reads `changed` through `reference`; with `to_end`, and all after it.
Area readers_of(const Area& changed, const Reference& reference, const Node& node, bool to_end) {
  Area span = node.area;
  if (node.runs_across()) {
    const Interval part = readers_of({changed.column, end_column(changed)}, reference.left,
                                     reference.right, {span.column, end_column(span)});
    span.columns = (to_end ? end_column(span) : part.end) - part.first;
    span.column = part.first;
  } else {
    const Interval part = readers_of({changed.row, end_row(changed)}, reference.top,
                                     reference.bottom, {span.row, end_row(span)});
    span.rows = (to_end ? end_row(span) : part.end) - part.first;
    span.row = part.first;
  }
  return span;
}

/// Adds the cells of `node` that read any of `changed` to it. Returns whether any was new.
bool spread(const Node& node, bool to_end, CellSet& changed) {
  bool grew = false;
  const auto mark = [&](const Area& span) {
    if (is_empty(span) || changed.covers(node.filled_by(span))) return;
    changed.insert(node.filled_by(span));
    grew = true;
  };
  if (node.formula->is_volatile() || changed.covers(node.area)) {
    mark(node.area);
    return grew;
  }
  for_each_read(*node.formula, node.area, [&](const Reference& reference, const Area& read) {
    changed.for_each_run(read, [&](const Area& run) {
      const Area span = readers_of(run, reference, node, to_end);
      mark(span);
      return span != node.area;
    });
  });
  return grew;
}

/// A change runs down a recurrence one row a round, so spans are taken to the ends of their groups
/// at once. If that does not settle soon, the whole component is taken.
void spread_within(std::span<const Node* const> nodes, CellSet& changed) {
  constexpr int max_rounds = 8;
  for (int round = 0; round < max_rounds; ++round) {
    bool grew = false;
    for (const Node* node : nodes) grew |= spread(*node, true, changed);
    if (!grew) return;
  }
  for (const Node* node : nodes) changed.insert(node->filled);
}

}  // namespace

CellSet find_dirty(const Contents& contents, const Schedule& schedule,
                   std::span<const Area> changed_areas) {
  CellSet changed;
  for (const Area& area : changed_areas) changed.insert(area);
  for (const auto& [anchor, wanted] : contents.blocked_spills) {
    if (changed.overlaps(wanted)) changed.insert(area_of(anchor));
  }

  CellSet dirty;
  for (const Component& component : schedule.components) {
    const std::span<const Node* const> nodes = schedule.nodes_of(component);
    if (component.reads_itself) {
      spread_within(nodes, changed);
    } else {
      spread(*nodes.front(), false, changed);
    }
    for (const Node* node : nodes) {
      for_each_span(changed, *node, [&](const Area& span) { dirty.insert(node->filled_by(span)); });
    }
  }
  return dirty;
}

}  // namespace filldown::workbook
