#include "workbook/layout.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace filldown::workbook {
namespace {

class GroupFinder {
 public:
  GroupFinder(Contents& contents, const Engine& engine, Compiler& compiler)
      : contents_(contents), engine_(engine), compiler_(compiler) {}

  Layout find() && {
    const auto& runs = contents_.formulas.runs();
    for (std::int32_t sheet = 0; sheet < runs.sheet_count(); ++sheet) {
      for (std::int32_t column = 0; column < runs.column_count(sheet); ++column) {
        column_.clear();
        for (const Run& run : *runs.find(sheet, column)) {
          add_run({sheet, run.row, column, run.rows, 1}, run);
        }
        for (const Node& node : column_) add_node(node);
      }
    }
    return std::move(layout_);
  }

 private:
  void add_run(const Area& area, const Run& run) {
    if (run.part == Part::spilled) return;
    const Expected<Formula>& formula = compiler_.compile(engine_, contents_, run.formula,
                                                         first_cell(area), run.part != Part::plain);
    if (!formula) {
      if (contents_.dialect.open_formula) show_error(area, formula.diagnostic().cause);
      const Cell last{area.sheet, end_row(area) - 1, area.column};
      return warn(run.part == Part::plain ? area : hull(area, contents_.formulas.filled_area(last)),
                  formula.diagnostic().message);
    }
    if (run.part == Part::plain) return add_to_column({area, area, &*formula, run.part});
    for_each_cell(area, [&](Cell anchor) {
      const Area filled = contents_.formulas.filled_area(anchor);
      // A few bytes of a file can ask for an array formula the size of a sheet.
      if (cell_count(filled) > contents_.limits.array_cells) {
        return warn(area_of(anchor), "an array formula may fill at most " +
                                         std::to_string(contents_.limits.array_cells) + " cells");
      }
      add_to_column({area_of(anchor), filled, &*formula, run.part});
    });
  }

  /// In OpenFormula a faulty formula is an error value. A saved value still comes first.
  void show_error(const Area& area, Diagnostic::Cause cause) {
    const Error error = cause == Diagnostic::Cause::unknown_function ? Error::name : Error::value;
    for_each_cell(area, [&](Cell cell) {
      if (contents_.grid.value(cell).tag != Tag::blank) return;
      contents_.grid.set(cell, Value::of_error(error));
    });
  }

  static bool can_join(const Node& a, const Node& b) {
    return a.formula == b.formula && a.part == b.part && !a.fills_more() && !b.fills_more();
  }

  void add_to_column(const Node& node) {
    if (!column_.empty() && can_join(column_.back(), node) &&
        end_row(column_.back().area) == node.area.row) {
      column_.back().filled = column_.back().area = hull(column_.back().area, node.area);
    } else {
      column_.push_back(node);
    }
  }

  /// A lone cell may continue a row that is filled across.
  void add_node(const Node& node) {
    const Area& area = node.area;
    const Node* left =
        area.rows == 1 ? layout_.find({area.sheet, area.row, area.column - 1}) : nullptr;
    auto id = static_cast<NodeId>(layout_.nodes.size());
    if (left && left->area.rows == 1 && can_join(*left, node)) {
      id = static_cast<NodeId>(left - layout_.nodes.data());
      layout_.nodes[id].filled = layout_.nodes[id].area = hull(left->area, area);
    } else {
      layout_.nodes.push_back(node);
    }
    for (std::int32_t column = area.column; column < end_column(node.filled); ++column) {
      std::vector<Occupant>& occupants = layout_.occupants.obtain(area.sheet, column);
      const auto place = first_ending_after(occupants, area.row);
      // Only a damaged file has array formulas that overlap. The earlier one keeps the cells.
      if (place != occupants.end() && place->row < end_row(node.filled)) continue;
      occupants.insert(place, {area.row, node.filled.rows, id});
    }
  }

  void warn(const Area& area, std::string reason) {
    layout_.warnings.push_back(
        {area, *contents_.catalog.formula_text(first_cell(area)), std::move(reason)});
  }

  Contents& contents_;
  const Engine& engine_;
  Compiler& compiler_;
  Layout layout_;
  /// The groups of the current column.
  std::vector<Node> column_;
};

}  // namespace

const Node* Layout::find(Cell cell) const {
  const std::vector<Occupant>* column = occupants.find(cell.sheet, cell.column);
  if (!column) return nullptr;
  const auto occupant = first_ending_after(*column, cell.row);
  return occupant != column->end() && occupant->row <= cell.row ? &nodes[occupant->node] : nullptr;
}

Layout find_groups(Contents& contents, const Engine& engine, Compiler& compiler) {
  return GroupFinder(contents, engine, compiler).find();
}

}  // namespace filldown::workbook
