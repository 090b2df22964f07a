// A whole spreadsheet on top of the engine: open it, edit it, recalculate it, save it.
//
// Link with `filldown::workbook`.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "filldown/cell_format.hpp"
#include "filldown/diagnostic.hpp"
#include "filldown/dialect.hpp"
#include "filldown/engine.hpp"
#include "filldown/limits.hpp"
#include "filldown/value.hpp"
#include "filldown/warning.hpp"

namespace filldown {

class FileWriter;

/// What a cell holds, with its own copy of any text. `std::monostate` is a blank.
using CellValue = std::variant<std::monostate, double, bool, std::string, Error>;

/// How a run of cells with one formula was calculated.
struct GroupReport {
  Area area;
  /// As it reads in the first cell of `area`.
  std::string formula;
  Outcome outcome;
  /// Groups that ran as one batch share its time, in proportion to their cells.
  double milliseconds = 0;
};

/// What one recalculation did. A plain value.
struct Report {
  std::vector<GroupReport> groups;
  /// The formula cells that were calculated, by where their final step ran.
  std::uint64_t cpu_cells = 0;
  std::uint64_t opencl_cells = 0;
  std::uint64_t reference_cells = 0;
  std::vector<Warning> warnings;
  /// Unless they were iterated, their cells are like formulas that could not be calculated.
  std::vector<Cycle> cycles;
  /// The cells that hold an error for want of a true value: those that a warning names, and all
  /// that read them, even through IFERROR.
  std::uint64_t unknown_cells = 0;
};

struct GroupExplanation {
  Area area;
  std::string formula;
  Explanation explanation;
};

/// A calculated cell whose value is not the one that the file holds.
struct Difference {
  Cell cell;
  CellValue saved;
  CellValue value;
};

/// Whether the values that a file holds are those of its formulas. A plain value.
struct Check {
  /// By sheet, row and column.
  std::vector<Difference> differences;

  // The formula cells that could not be checked, each under the first cause that applies.

  std::uint64_t uncalculated_cells = 0;
  /// They depend on random numbers, the clock, the file's path or a cycle that does not converge.
  std::uint64_t unrepeatable_cells = 0;
  /// The file holds no value for them.
  std::uint64_t unsaved_cells = 0;
};

/// What some cells are calculated from. It may say too much, but never too little. A plain value.
struct Sources {
  /// The cells themselves, and all that their formulas name, directly or not. They may overlap.
  std::vector<Area> areas;
  /// The formulas among them that draw random numbers, and those that cannot be calculated.
  std::vector<Area> random = {};
  std::vector<Warning> uncalculable = {};
  /// Those of the cells themselves whose formulas name their own cell.
  std::vector<Cell> self_reading = {};
  /// Whether a formula computes which cells it reads, so that these cover the whole workbook.
  bool is_everything = false;
};

/// The cells that are likely to matter to the user of a model. A plain value.
struct Outline {
  struct Item {
    /// Empty for a named constant.
    Area area;
    /// Its defined name, and the text beside or above it. Either may be empty.
    std::string name = {};
    std::string label = {};
  };

  // In each list, items with names come first, and then by sheet, row and column.

  /// Constants that formulas read: those with names, and numbers.
  std::vector<Item> inputs;
  /// Formulas that draw random numbers.
  std::vector<Item> random;
  /// Formulas that have names, or that nothing reads.
  std::vector<Item> outputs;
};

/// What an edit names: some cells, or a named constant. A plain value.
struct Target {
  /// Empty for a named constant. Its `sheet` is then one whose formulas see the name.
  Area area;
  /// The name of the constant, or empty.
  std::string constant = {};
  /// Whether it is an address with no sheet in a workbook of several, so that the first is a guess.
  bool is_sheet_assumed = false;
};

/// Reads what a user types into one cell. A plain value that is safe across threads, and cheap
/// enough to use for each row of a table of inputs.
class FILLDOWN_API EntryReader {
 public:
  /// For a cell that has this format and holds this value.
  explicit EntryReader(const Dialect& dialect, CellFormat format = {}, const CellValue& held = {});

  /// A number or a date as VALUE reads it, a boolean, an error, text, or a blank for nothing. `'`
  /// forces text. Refuses, with the cause, what was probably meant as a number and is none, and
  /// any text in place of a number. `=` has no meaning here.
  Expected<CellValue> read(std::string_view typed) const;

 private:
  Dialect dialect_;
  CellFormat format_;
  bool holds_number_;
  bool holds_text_;
  /// Text such as a postal code.
  bool holds_numerals_;
};

/// Owns its cells. The const members are safe across threads while no other member runs.
/// Members that return an optional `Diagnostic` return none on success, and else change nothing.
class FILLDOWN_API Workbook {
 public:
  /// A workbook with no sheets.
  explicit Workbook(const Dialect& dialect = {}, const Limits& limits = {});
  Workbook(Workbook&&) noexcept;
  Workbook& operator=(Workbook&&) noexcept;
  ~Workbook();

  /// Reads an .xlsx, .xlsm, .ods or .fods file. Formulas hold their saved values at first.
  static Expected<Workbook> open(const std::string& path, const Limits& limits = {});
  /// As `open`, from a copy of the bytes of the file at `path`, which need not exist.
  static Expected<Workbook> open_bytes(std::string_view bytes, const std::string& path,
                                       const Limits& limits = {});
  /// Writes the opened file again, atomically, with only results and edited cells changed.
  [[nodiscard]] std::optional<Diagnostic> save(const std::string& path) const;
  /// Writes the values of one sheet, atomically.
  [[nodiscard]] std::optional<Diagnostic> export_csv(const std::string& path,
                                                     std::int32_t sheet) const;
  /// The same, without committing.
  [[nodiscard]] std::optional<Diagnostic> export_csv(FileWriter& file, std::int32_t sheet) const;
  /// Appends a field as `export_csv` writes it. The format of `cell` tells if a number is a date.
  void append_csv_field(std::string& out, const CellValue& value,
                        std::optional<Cell> cell = {}) const;

  Dialect dialect() const;
  std::vector<std::string> sheet_names() const;
  /// Ignores case.
  std::optional<std::int32_t> find_sheet(std::string_view name) const;
  /// The index of a new, last sheet.
  Expected<std::int32_t> add_sheet(std::string_view name);

  /// The cell at an address such as `Inputs!B2`, or with a defined name. An address with no sheet
  /// is on the first.
  Expected<Cell> find_cell(std::string_view address) const;
  /// As `find_cell`, for a range or a table too. A refusal lists the nearest names.
  Expected<Area> find_area(std::string_view address) const;
  /// As `find_area`, for a named constant too. It refuses what is likelier a mistyped name than an
  /// address, such as `Tax1`, and cuts whole rows and columns down to the used cells.
  Expected<Target> find_target(std::string_view address) const;
  /// The cell that heads a column of inputs; none if the heading is some other word, such as `id`.
  /// It refuses a range, a named constant, a near miss of a name, and an address such as `Q1` that
  /// has no sheet and holds nothing.
  Expected<std::optional<Target>> find_heading(std::string_view heading) const;
  /// Such as `Inputs!B2:B9`.
  std::string address(const Area& area) const;

  /// Blank for a cell outside the workbook.
  CellValue value(Cell cell) const;
  CellFormat format(Cell cell) const;
  /// The formula in a cell, with its `=`.
  std::optional<std::string> formula(Cell cell) const;

  [[nodiscard]] std::optional<Diagnostic> set_value(Cell cell, const CellValue& value);
  /// `text` is in Excel's A1 notation. With `spills`, it is a dynamic array formula.
  [[nodiscard]] std::optional<Diagnostic> set_formula(Cell cell, std::string_view text,
                                                      bool spills = false);

  /// For the first cell of a target, or its constant, as it is now.
  EntryReader entry_reader(const Target& target) const;
  /// What that cell or constant holds, as a user would type it. Text always has its `'`.
  std::string entry(const Target& target) const;
  /// Does what typing does: `typed` is for `EntryReader`, or is a formula with its `=`, which must
  /// be one that Excel can load. A range is filled with it, or takes the values of an array of its
  /// shape, such as `{1;2;3}`. With `spills`, it is a dynamic array formula.
  [[nodiscard]] std::optional<Diagnostic> enter(const Target& target, std::string_view typed,
                                                bool spills = false);

  /// The first call calculates every formula; later ones only those that edits reach, and those
  /// that are volatile. Independent groups run on up to `threads` of the engine's threads; 0 means
  /// all. Cycles are iterated if the file or `recalculation` asks for that, within the file's
  /// limits unless `recalculation` changes its own.
  Report recalculate(Engine& engine, const Recalculation& recalculation = {},
                     const Progress& progress = {}, std::int32_t threads = 0);

  /// As `recalculate`, for just what these areas need. Other formulas may then hold old values,
  /// until the next `recalculate`. The report lists no groups.
  Report recalculate_only(Engine& engine, std::span<const Area> areas,
                          const Recalculation& recalculation = {}, const Progress& progress = {});

  /// These two calculate nothing.
  Sources sources(Engine& engine, std::span<const Area> areas);
  Outline outline(Engine& engine);

  /// A model of the workbook as it is now, which later edits do not change: see model.hpp. Each
  /// cell of the areas, row by row, is an input or an output. An input may hold a formula, which
  /// the model drops. `recalculation` is as for `recalculate`, but a run sets its seed and number.
  Expected<CompiledModel> compile(Engine& engine, std::span<const Area> inputs,
                                  std::span<const Area> outputs,
                                  const Recalculation& recalculation = {});

  /// The plan of each group that compiles. Calculates nothing.
  std::vector<GroupExplanation> explain(Engine& engine);
  /// The steps of one formula cell, from the values that the cells hold now. Changes nothing.
  Expected<std::vector<TracedStep>> trace(Engine& engine, Cell cell,
                                          const Recalculation& recalculation = {});

  /// By sheet, row and column. Numbers differ when they are further apart than `tolerance` times
  /// the larger of 1 and their magnitudes. Edited cells, and those saved with no value, are left
  /// out.
  std::vector<Difference> differences(double tolerance = 1e-9) const;
  /// Those differences that show a saved value to be wrong. It leaves out what no calculation could
  /// repeat, and allows for where the saving program's solvers and iteration stopped. `report` and
  /// `recalculation` are those of the first call of `recalculate`. Changes nothing.
  Check check(Engine& engine, const Report& report, const Recalculation& recalculation = {},
              double tolerance = 1e-9);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

/// Writes a file as `Workbook::save` does: it appears whole, at `commit`, or not at all. A pipe or
/// a terminal, which cannot be replaced, is written in place. For one thread at a time.
class FILLDOWN_API FileWriter {
 public:
  static Expected<FileWriter> create(const std::string& path);
  /// Writes in place. Borrows the stream for life.
  explicit FileWriter(std::ostream& stream);
  FileWriter(FileWriter&&) noexcept;
  FileWriter& operator=(FileWriter&&) noexcept;
  ~FileWriter();

  [[nodiscard]] std::optional<Diagnostic> write(std::string_view bytes);
  [[nodiscard]] std::optional<Diagnostic> commit();

 private:
  struct State;
  FileWriter();

  std::unique_ptr<State> state_;
};

/// Creates a `FileWriter`, writes and commits.
[[nodiscard]] FILLDOWN_API std::optional<Diagnostic> write_file(const std::string& path,
                                                                std::string_view bytes);

}  // namespace filldown
