#include "formats/xlsx/cell_loader.hpp"

#include "formats/io/text.hpp"
#include "formats/xlsx/addresses.hpp"
#include "formats/xlsx/strings.hpp"

namespace filldown::formats::xlsx {
namespace {

using workbook::ArrayKind;
using workbook::FormulaId;

/// A row that comes too late may move all the cells below it. Excel accepts none.
constexpr std::int32_t max_steps_back = 1000;

}  // namespace

Failure CellLoader::load(CellBatch& batch) {
  const auto text = [&](ByteRange range) {
    return std::string_view(batch.text).substr(range.begin, range.size());
  };
  for (RawCell& raw : batch.cells) {
    const Cell cell{sheet_, raw.span.row, raw.span.column};
    if (auto failure = admit(cell, raw)) return failure;
    if (raw.formula != FormulaType::none) load_formula(cell, raw, text(raw.formula_text));
    layout_.cells.append(raw.span);
    if (!raw.has_value) continue;
    if (auto failure = check_text_length(text(raw.value_text))) return failure;
    const auto value = raw.rich_error ? Value::of_error(*raw.rich_error)
                                      : saved_value(raw.type, text(raw.value_text));
    if (value) model_.load_value(cell, *value);
    // A formula's value is about to be calculated anyway.
    if (!value && raw.formula == FormulaType::none) {
      return damaged("cell " + model_.sheet_name(sheet_) + '!' + workbook::cell_address(cell) +
                     " holds a value that does not fit its type");
    }
  }
  return {};
}

Failure CellLoader::admit(Cell cell, const RawCell& raw) {
  if (!raw.has_value && raw.formula == FormulaType::none) return {};
  if (cell.row < std::exchange(last_row_, cell.row) && ++steps_back_ > max_steps_back) {
    return past_limit("sheet " + model_.sheet_name(sheet_) + " has more than the limit of " +
                      std::to_string(max_steps_back) + " rows out of order");
  }
  if (!workbook::is_empty(raw.formula_area)) {
    if (auto failure = budget_.add_array(raw.formula_area)) return failure;
  }
  return budget_.add_cells(workbook::area_of(cell));
}

void CellLoader::finish() {
  for (const auto& [cell, slot] : early_followers_) {
    model_.load_formula(cell, layout_.shared_masters[slot]
                                  ? shared_formulas_[slot]
                                  : model_.define_uncalculable(
                                        "", "the file lacks the text of this shared formula"));
  }
}

std::optional<Value> CellLoader::saved_value(CellType type, std::string_view text) {
  if (type == CellType::string) return model_.intern(unescaped(text));
  if (type != CellType::shared_string) return plain_value(type, text, model_.dialect().epoch);
  if (trim(text).empty()) return Value{};
  const std::int64_t index = parse_integer(text).value_or(-1);
  if (index < 0 || index >= std::ssize(shared_strings_)) return {};
  return shared_strings_[static_cast<std::size_t>(index)];
}

void CellLoader::load_formula(Cell cell, RawCell& raw, std::string_view text) {
  if (trim(text).empty()) {
    // Any other empty <f> only marks a cell of an array formula.
    if (raw.formula == FormulaType::shared) follow_shared_formula(cell, raw);
    return;
  }
  const FormulaId formula = model_.define_formula(cell, unescaped(text), Notation::a1);
  if (raw.formula == FormulaType::array || raw.formula == FormulaType::data_table) {
    return load_array(cell, raw, formula);
  }
  if (raw.formula == FormulaType::shared) lead_shared_formula(cell, raw, formula);
  model_.load_formula(cell, formula);
}

void CellLoader::load_array(Cell anchor, const RawCell& raw, FormulaId formula) {
  const bool has_area =
      !workbook::is_empty(raw.formula_area) && workbook::first_cell(raw.formula_area) == anchor;
  const Area area = has_area ? raw.formula_area : workbook::area_of(anchor);
  model_.load_array({area, formula, raw.is_dynamic ? ArrayKind::dynamic : ArrayKind::fixed});
  layout_.arrays[anchor] = area;
}

void CellLoader::lead_shared_formula(Cell cell, const RawCell& raw, FormulaId formula) {
  std::uint32_t slot = shared_slot(raw.shared_index);
  // Some writers use an index again for another formula.
  if (layout_.shared_masters[slot]) {
    shared_slots_.erase(raw.shared_index);
    slot = shared_slot(raw.shared_index);
  }
  layout_.shared_masters[slot] = cell;
  shared_formulas_[slot] = formula;
}

void CellLoader::follow_shared_formula(Cell cell, RawCell& raw) {
  const std::uint32_t slot = shared_slot(raw.shared_index);
  raw.span.master = slot + 1;
  if (layout_.shared_masters[slot]) return model_.load_formula(cell, shared_formulas_[slot]);
  early_followers_.emplace_back(cell, slot);
}

std::uint32_t CellLoader::shared_slot(std::int64_t index) {
  const auto [entry, is_new] =
      shared_slots_.try_emplace(index, static_cast<std::uint32_t>(shared_formulas_.size()));
  if (is_new) {
    layout_.shared_masters.emplace_back();
    shared_formulas_.emplace_back();
  }
  return entry->second;
}

std::string_view CellLoader::unescaped(std::string_view text) {
  if (text.find("_x") == std::string_view::npos) return text;
  plain_text_ = text;
  unescape(plain_text_);
  return plain_text_;
}

}  // namespace filldown::formats::xlsx
