// The second half of reading a sheet: from what the tags of cells say to values and formulas.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/budget.hpp"
#include "formats/io/failure.hpp"
#include "formats/xlsx/cell_values.hpp"
#include "formats/xlsx/sheet_layout.hpp"
#include "workbook/model.hpp"

namespace filldown::formats::xlsx {

enum class FormulaType : std::uint8_t { none, normal, shared, array, data_table };

struct RawCell {
  CellSpan span;
  /// In the text of its batch.
  ByteRange value_text;
  ByteRange formula_text;
  std::int64_t shared_index = 0;
  /// Empty unless it has one.
  Area formula_area;
  CellType type = CellType::number;
  FormulaType formula = FormulaType::none;
  /// In place of its value.
  std::optional<Error> rich_error;
  bool has_value = false;
  bool is_dynamic = false;
};

struct CellBatch {
  std::vector<RawCell> cells;
  std::string text;
};

/// Fills a sheet of the model, and the layout's `cells`, `shared_masters` and `arrays`. It borrows
/// all its arguments.
class CellLoader {
 public:
  CellLoader(std::int32_t sheet, const std::vector<Value>& shared_strings, workbook::Model& model,
             Budget& budget, SheetLayout& layout)
      : sheet_(sheet),
        shared_strings_(shared_strings),
        model_(model),
        budget_(budget),
        layout_(layout) {}

  /// Stops at the first cell that is damaged or past a limit.
  [[nodiscard]] Failure load(CellBatch& batch);
  /// After the last batch.
  void finish();

 private:
  Failure admit(Cell cell, const RawCell& raw);
  std::optional<Value> saved_value(CellType type, std::string_view text);
  void load_formula(Cell cell, RawCell& raw, std::string_view text);
  void load_array(Cell anchor, const RawCell& raw, workbook::FormulaId formula);
  void lead_shared_formula(Cell cell, const RawCell& raw, workbook::FormulaId formula);
  void follow_shared_formula(Cell cell, RawCell& raw);
  /// A shared formula's place in `shared_masters` and `shared_formulas_`.
  std::uint32_t shared_slot(std::int64_t index);
  /// Valid until the next call.
  std::string_view unescaped(std::string_view text);

  const std::int32_t sheet_;
  const std::vector<Value>& shared_strings_;
  workbook::Model& model_;
  Budget& budget_;
  SheetLayout& layout_;

  std::unordered_map<std::int64_t, std::uint32_t> shared_slots_;
  std::vector<workbook::FormulaId> shared_formulas_;
  /// Cells that came before the master of their shared formula, with its slot.
  std::vector<std::pair<Cell, std::uint32_t>> early_followers_;
  std::string plain_text_;
  std::int32_t last_row_ = 0;
  std::int32_t steps_back_ = 0;
};

}  // namespace filldown::formats::xlsx
