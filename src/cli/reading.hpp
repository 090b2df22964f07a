// `recalc --get`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

struct Reading {
  std::string name;
  std::vector<std::vector<CellValue>> rows = {};
};

/// Of the formula in this cell, which spills.
Area spilled_area(const Workbook& book, Cell anchor);

class Reader {
 public:
  /// Borrows the workbook for life.
  static Expected<Reader> find(Workbook& book, const Arguments& arguments);

  /// Those that are asked for, other than through names that stand for formulas.
  std::span<const Area> areas() const { return areas_; }
  /// Once those are calculated.
  void read_cells();
  /// Reads the rest, on sheets that it adds to the workbook.
  Report calculate_names(Engine& engine, const Recalculation& recalculation);

  std::span<const Reading> readings() const { return readings_; }
  /// A line for each row, with tabs between its values. If there are several readings, their names
  /// come first.
  std::string text() const;

 private:
  explicit Reader(Workbook& book) : book_(book) {}

  void read(std::size_t reading);

  Workbook& book_;
  std::vector<Reading> readings_;
  /// For each reading. Empty until its name is calculated.
  std::vector<Area> places_;
  std::vector<Area> areas_;
};

}  // namespace filldown::cli
