// Calculating cell by cell, where groups have no order: in and around cycles, and where INDIRECT or
// OFFSET reach into the very groups that wait for them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "workbook/pass.hpp"

namespace filldown::workbook {

/// A depth-first search through the pending cells, which finds cycles as Tarjan's algorithm does.
/// It keeps a stack of its own, and learns a cell's edges as it goes.
class Walker {
 public:
  explicit Walker(Pass& pass) : pass_(pass) {}

  /// Calculates the pending cells of `area`, and first all the pending cells that they read.
  void calculate(const Area& area);

 private:
  /// A formula cell that the search has entered.
  struct Visit {
    const Node* node = nullptr;
    Area cell;

    const Area& filled() const { return node->filled_by(cell); }
  };
  struct Step {
    /// Its place in `waiting_`.
    std::size_t position = 0;
    /// The areas of `to_read_` from here up are this step's.
    std::size_t first_to_read = 0;
    /// The lowest place in `waiting_` that it is known to read, if any.
    std::optional<std::size_t> low = std::nullopt;
  };

  void enter(Cell cell);
  void advance();
  std::optional<std::size_t> first_waiting_in(const Area& area) const;
  /// Returns the cells that the formula turned out to need, if they are not ready.
  std::optional<Area> evaluate(const Visit& visit);
  void record(const Visit& visit, Outcome outcome, double milliseconds);
  /// Cells that name each other need not read each other. False if they do, or may.
  bool calculate_together(std::span<const Visit> visits);
  void resolve_cycle(std::size_t position);
  void release_from(std::size_t position);

  Pass& pass_;
  std::vector<Step> path_;
  std::vector<Area> to_read_;
  /// The cells of `Pass::waiting`, in the order of entry, and their places there.
  std::vector<Visit> waiting_;
  std::map<Cell, std::size_t, ReadingOrder> positions_;
  /// Each node has one entry in the report's groups, however many of its cells are walked.
  std::unordered_map<const Node*, std::size_t> entries_;
};

}  // namespace filldown::workbook
