// A workbook's contents, as file readers fill them and file writers query them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "filldown/cells.hpp"
#include "filldown/dialect.hpp"
#include "filldown/tokens.hpp"
#include "filldown/value.hpp"
#include "filldown/workbook.hpp"

namespace filldown::workbook {

/// Names a relative formula, which any number of cells may hold.
enum class FormulaId : std::uint32_t {};

enum class ArrayKind : std::uint8_t {
  fixed,    ///< Fills its area, whatever the size of its result.
  dynamic,  ///< Spills: its area follows its result.
};

struct ArrayFormula {
  /// The formula stands in the top left cell, the anchor.
  Area area;
  FormulaId formula = {};
  ArrayKind kind = ArrayKind::fixed;
};

struct FormulaText {
  /// Without `=` or `of:=`.
  std::string text;
  Notation notation = Notation::a1;
};

struct DefinedName {
  static constexpr std::int32_t global = -1;

  std::string name;
  /// The sheet that it belongs to.
  std::int32_t sheet = global;
  FormulaText definition;
  /// The cell that its relative references count from.
  Cell base = {};
  /// Whether the user replaced its definition.
  bool edited = false;
};

/// Its cells are constants, which only the saving program can refresh.
struct PivotTable {
  std::string name;
  Area area;
  /// The ranges, names or tables that it sums up.
  std::vector<FormulaText> sources = {};
};

/// What to do about circular references.
struct Iteration {
  /// As in Excel.
  static constexpr std::int32_t most_steps = 32'767;

  bool enabled = false;
  std::int32_t max_steps = 100;
  double max_change = 0.001;
};

/// What a cell holds now.
struct CellState {
  enum class Role : std::uint8_t {
    constant,  ///< Or blank, as a cell is that a spill has left.
    formula,   ///< The anchor of an array formula too.
    spilled,   ///< Another cell of an array formula's area.
  };

  Value value;
  Role role = Role::constant;
  /// Whether the user replaced its contents, so that any formula in the file no longer holds.
  bool edited = false;
};

struct Contents;
class NumberFormats;

/// Cells must lie on a sheet that was added, within `max_rows` and `max_columns`: readers check.
/// They may come in any order, and are quickest row by row. Texts are UTF-8.
class Model {
 public:
  Model();
  explicit Model(std::unique_ptr<Contents> contents);
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  // For readers. Nothing is parsed yet, so formulas may name sheets that come later.

  void set_dialect(const Dialect& dialect);
  void set_iteration(const Iteration& iteration);
  /// The errors that the file holds for formulas may be no results: see `has_unknown_cells`.
  void distrust_saved_errors();
  /// Something in the file that is not honoured. Each recalculation warns of it.
  void add_caveat(std::string reason);
  std::int32_t add_sheet(std::string name);
  void add_name(DefinedName name);
  void add_table(std::string name, Table table);
  void add_pivot_table(PivotTable pivot_table);
  void add_merged_cells(const Area& area);
  NumberFormats& formats();
  void set_precision_as_displayed();
  void set_row_state(std::int32_t sheet, std::int32_t first_row, std::int32_t rows,
                     Resolver::RowState state);

  /// A text value. Equal texts get equal values.
  Value intern(std::string_view text);
  /// A constant, or the saved value of a formula or of a cell of an array formula's area.
  void load_value(Cell cell, Value value);

  /// The formula that reads `text` in `cell`, with or without `=` or `of:=`. It is cheap enough to
  /// call for every cell, and the cells of a filled range get one id.
  FormulaId define_formula(Cell cell, std::string_view text, Notation notation);
  /// A formula that only the saving program can calculate. Its cells keep their
  /// saved values, and a warning shows `text` and `reason`.
  FormulaId define_uncalculable(std::string_view text, std::string reason);
  /// Puts a formula in a cell. The followers of a shared formula take their master's id.
  void load_formula(Cell cell, FormulaId formula);
  /// In place of `load_formula` for the anchor; the other cells only need `load_value`. A data
  /// table is the fixed array formula that Excel shows: `TABLE(row input, column input)`.
  void load_array(const ArrayFormula& array);

  // For writers.

  const Dialect& dialect() const;
  std::int32_t sheet_count() const;
  const std::string& sheet_name(std::int32_t sheet) const;
  /// For `parse`.
  const Resolver& resolver() const;
  /// From A1 to the last row and the last column that hold a value.
  Area used_area(std::int32_t sheet) const;

  const NumberFormats& formats() const;
  /// Their definitions are in A1 notation.
  std::vector<DefinedName> edited_names() const;

  Value value(Cell cell) const;
  /// The text of a value whose tag is `text`. It lives as long as the model.
  std::string_view text(Value value) const;
  CellValue cell_value(Value value) const;
  CellState state(Cell cell) const;
  /// The formula as it reads in this very cell; in A1 notation if the user set it.
  std::optional<FormulaText> formula(Cell cell) const;
  /// The array formula whose anchor is `cell`, with the area that it fills now.
  std::optional<ArrayFormula> array(Cell cell) const;

  /// The cells that a writer must rewrite, insert or clear, by row and then column: those whose
  /// value is not the loaded one, edited ones, and the anchors of spills whose area has changed.
  std::vector<Cell> changed_cells(std::int32_t sheet) const;

  /// Whether cells hold errors for want of a formula that only another program can calculate.
  bool has_unknown_cells() const;

  // For calculation and edits.

  Contents& contents() { return *contents_; }
  const Contents& contents() const { return *contents_; }

 private:
  std::unique_ptr<Contents> contents_;
};

}  // namespace filldown::workbook
