#include "workbook/iterate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "workbook/compiler.hpp"
#include "workbook/store.hpp"

namespace filldown::workbook {
namespace {

/// Shows each sheet a second time, after the last one. The engine refuses a formula that reads its
/// own cell, but not one that reads that cell's mirror image.
class MirroredCells final : public LentCells {
 public:
  explicit MirroredCells(const Contents& contents)
      : LentCells(contents), sheets_(contents.catalog.sheet_count()) {}

  Chunk chunk(Cell cell) const override {
    return LentCells::chunk({cell.sheet % sheets_, cell.row, cell.column});
  }
  std::int32_t used_columns(std::int32_t sheet) const override {
    return LentCells::used_columns(sheet % sheets_);
  }

 private:
  std::int32_t sheets_;
};

/// The group of one cell, with any references to that cell sent to its mirror image.
Group group_for_iteration(const Pass& pass, const Node& node, const Area& cell) {
  bool reads_itself = false;
  for_each_read(*node.formula, cell,
                [&](const Reference&, const Area& area) { reads_itself |= overlap(area, cell); });
  if (!reads_itself) return node.group(cell);

  const Contents& contents = pass.contents;
  Tokens tokens =
      *parse_formula(contents, contents.formulas.find(first_cell(cell))->formula, cell.sheet);
  for (Token& token : tokens) {
    auto* reference = std::get_if<Reference>(&token.item);
    if (reference && reference->sheet == reference->last_sheet &&
        (reference->sheet == Reference::own_sheet || reference->sheet == cell.sheet)) {
      reference->sheet = reference->last_sheet = cell.sheet + contents.catalog.sheet_count();
    }
  }
  const Expected<Formula> mirrored = pass.request.engine.compile(
      tokens, {contents.dialect, node.part != Part::plain, &contents.catalog, first_cell(cell)});
  return {mirrored ? *mirrored : *node.formula, first_cell(cell)};
}

bool has_settled(Value before, Value after, double max_change) {
  if (before.tag != Tag::number || after.tag != Tag::number) return before == after;
  return before == after || std::abs(after.number - before.number) < max_change;
}

}  // namespace

std::vector<Outcome> iterate(Pass& pass, std::span<const Area> cells) {
  Contents& contents = pass.contents;
  std::vector<const Node*> nodes;
  std::vector<Group> groups;
  for (const Area& cell : cells) {
    nodes.push_back(pass.schedule.layout.find(first_cell(cell)));
    groups.push_back(group_for_iteration(pass, *nodes.back(), cell));
  }
  std::vector<std::size_t> order(cells.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, ReadingOrder{}, [&](std::size_t i) { return groups[i].first; });

  const MirroredCells mirrored(contents);
  std::vector<Outcome> outcomes(cells.size());
  const std::int32_t steps = std::clamp(contents.iteration.max_steps, 1, Iteration::most_steps);
  bool settled = false;
  for (std::int32_t step = 0; step < steps && !settled; ++step) {
    settled = true;
    for (const std::size_t i : order) {
      double number = 0;
      Tag tag = Tag::blank;
      Results results{{&number, 1}, {&tag, 1}};
      outcomes[i] =
          pass.request.engine.evaluate(groups[i], mirrored, results, pass.request.recalculation);
      if (outcomes[i].status != Status::done) continue;
      const Value before = contents.grid.value(groups[i].first);
      store_results(contents, cells[i], nodes[i]->part, results);
      settled &=
          has_settled(before, contents.grid.value(groups[i].first), contents.iteration.max_change);
    }
  }
  return outcomes;
}

}  // namespace filldown::workbook
