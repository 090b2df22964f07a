#include "formats/xlsx/sheet_reader.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "formats/io/text.hpp"
#include "formats/xlsx/addresses.hpp"
#include "formats/xlsx/strings.hpp"

namespace filldown::formats::xlsx {
namespace {

using workbook::ArrayKind;
using workbook::FormulaId;

// <worksheet><sheetData><row><c><v>
constexpr std::size_t section_depth = 2;
constexpr std::size_t row_depth = 3;
constexpr std::size_t cell_depth = 4;
constexpr std::size_t content_depth = 5;

enum class CellType { number, shared_string, string, boolean, error, date };
enum class FormulaType { none, normal, shared, array, data_table };

CellType cell_type(std::string_view name) {
  if (name == "s") return CellType::shared_string;
  if (name == "str" || name == "inlineStr") return CellType::string;
  if (name == "b") return CellType::boolean;
  if (name == "e") return CellType::error;
  return name == "d" ? CellType::date : CellType::number;
}

FormulaType formula_type(std::string_view name) {
  if (name == "shared") return FormulaType::shared;
  if (name == "array") return FormulaType::array;
  return name == "dataTable" ? FormulaType::data_table : FormulaType::normal;
}

std::optional<Value> number_value(std::optional<double> number) {
  if (!number) return {};
  return std::isfinite(*number) ? Value::of_number(*number) : Value::of_error(Error::num);
}

class SheetReader final : public RichTextReader {
 public:
  SheetReader(std::int32_t sheet, const SharedParts& shared, std::vector<Area> filters,
              workbook::Model& model, SheetLayout& layout)
      : sheet_(sheet),
        shared_(shared),
        filters_(std::move(filters)),
        model_(model),
        layout_(layout) {}

 private:
  /// What the tags of the current cell have said so far, apart from texts.
  struct CellFacts {
    CellType type = CellType::number;
    bool has_value = false;
    bool is_dynamic = false;
    FormulaType formula = FormulaType::none;
    std::optional<Area> formula_area;
    std::int64_t shared_index = 0;
  };

  /// The elements that this reader is inside of form a path from the root: `followed_` is the depth
  /// of the innermost. Whatever else they hold is passed over.
  void start_element(const XmlElement& element) override {
    const std::string_view name = element.name.local;
    if (depth() > content_depth && followed_ == content_depth) {
      return start_in_string(element.name, value_text_);
    }
    if (depth() == row_depth && name == "filterColumn" && filter_area_) {
      filters_.push_back(*std::exchange(filter_area_, std::nullopt));
    }
    if (depth() != followed_ + 1 || !is_spreadsheet_element(element.name)) return;
    bool is_followed = true;
    switch (depth()) {
      case section_depth: is_followed = start_section(element); break;
      case row_depth: is_followed = name == "row" && start_row(element); break;
      case cell_depth: is_followed = name == "c" && start_cell(element); break;
      case content_depth: is_followed = start_content(element); break;
      default: break;
    }
    if (is_followed) ++followed_;
  }

  void end_element(const XmlName& name) override {
    if (depth() > content_depth && followed_ == content_depth) return end_in_string(name);
    if (depth() != followed_) return;
    switch (followed_--) {
      case content_depth: end_content(name); break;
      case cell_depth: end_cell(); break;
      case row_depth: layout_.rows.back().end_tag = tag(); break;
      case section_depth: layout_.data->end_tag = tag(); break;
      default: end_sheet();
    }
  }

  bool is_spreadsheet_element(const XmlName& name) {
    if (depth() == 1) {
      prefix_ = name.prefix;
      namespace_ = namespace_of(name.prefix);
    }
    return name.prefix == prefix_ || namespace_of(name.prefix) == namespace_;
  }

  bool start_section(const XmlElement& element) {
    const std::string_view name = element.name.local;
    filter_area_.reset();
    if (name == "sheetPr") {
      in_filter_mode_ = element.flag("filterMode");
    } else if (name == "autoFilter") {
      filter_area_ = parse_area(element.get("ref"), sheet_);
    } else if (name == "dimension" && !layout_.data) {
      layout_.dimension_tag = tag();
      layout_.dimension = parse_area(element.get("ref"), sheet_);
    } else if (name == "sheetData") {
      if (layout_.data) return refuse("a sheet has two <sheetData> elements");
      layout_.data = {.start_tag = tag()};
      return true;
    }
    return false;
  }

  bool start_row(const XmlElement& element) {
    const auto address = element.find("r");
    const std::int64_t number = address ? parse_integer(*address).value_or(0) : span_.row + 2;
    if (number < 1 || number > max_rows) {
      return refuse("a row's number is not within the limit of 1 to " + std::to_string(max_rows));
    }
    span_.row = static_cast<std::int32_t>(number - 1);
    span_.column = -1;
    layout_.rows.push_back({{.start_tag = tag()}, span_.row});
    if (element.flag("hidden")) hidden_rows_.push_back(span_.row);
    return true;
  }

  bool start_cell(const XmlElement& element) {
    facts_ = {};
    ++span_.column;
    for (const char** attribute = element.attributes; *attribute != nullptr; attribute += 2) {
      const std::string_view name = attribute[0];
      if (name == "r") {
        const auto address = parse_cell(attribute[1], sheet_);
        if (!address) return refuse("a cell's address is not within the limit of A1 to XFD1048576");
        span_.row = address->row;
        span_.column = address->column;
      } else if (name == "t") {
        facts_.type = cell_type(attribute[1]);
      } else if (name == "cm") {
        facts_.is_dynamic = shared_.dynamic_marks.contains(parse_integer(attribute[1]).value_or(0));
      }
    }
    if (span_.column >= max_columns) {
      return refuse("a row has more than the limit of " + std::to_string(max_columns) + " cells");
    }
    span_.start_tag = tag();
    span_.content_end = span_.start_tag.end;
    span_.formula = {span_.content_end, span_.content_end};
    span_.master = 0;
    return true;
  }

  bool start_content(const XmlElement& element) {
    const std::string_view name = element.name.local;
    if (name == "f") {
      start_formula(element);
      return true;
    }
    if (name != "v" && name != "is") return false;
    facts_.has_value = true;
    value_text_.clear();
    if (name == "v") capture_text(&value_text_);
    if (name == "is") facts_.type = CellType::string;
    return true;
  }

  void start_formula(const XmlElement& element) {
    span_.formula.begin = tag().begin;
    facts_.formula = formula_type(element.get("t"));
    if (facts_.formula == FormulaType::shared) {
      facts_.shared_index = parse_integer(element.get("si")).value_or(-1);
    } else if (facts_.formula != FormulaType::normal) {
      facts_.formula_area = parse_area(element.get("ref"), sheet_);
    }
    formula_text_.clear();
    capture_text(&formula_text_);
  }

  void end_content(const XmlName& name) {
    capture_text(nullptr);
    span_.content_end = tag().end;
    if (name.local == "f") span_.formula.end = span_.content_end;
  }

  void end_cell() {
    const Cell cell{sheet_, span_.row, span_.column};
    if (facts_.formula != FormulaType::none) load_formula(cell);
    if (facts_.has_value) {
      const auto value = saved_value();
      if (value && value->tag != Tag::blank) model_.load_value(cell, *value);
      // A formula's value is about to be calculated anyway.
      if (!value && facts_.formula == FormulaType::none) {
        refuse("cell " + cell_address(cell) + " holds a value that does not fit its type");
      }
    }
    span_.end_tag = tag();
    layout_.cells.append(span_);
    ++layout_.rows.back().cells;
  }

  std::optional<Value> saved_value() {
    if (facts_.type == CellType::string) {
      unescape(value_text_);
      return model_.intern(value_text_);
    }
    const std::string_view text = trim(value_text_);
    if (text.empty()) return Value{};
    switch (facts_.type) {
      case CellType::shared_string: {
        const std::int64_t index = parse_integer(text).value_or(-1);
        if (index < 0 || index >= std::ssize(shared_.strings)) return {};
        return shared_.strings[static_cast<std::size_t>(index)];
      }
      case CellType::boolean: return Value::of_boolean(is_true(text));
      case CellType::error: return Value::of_error(parse_error(text).value_or(Error::unknown));
      case CellType::date: return number_value(parse_date_time(text, model_.dialect().epoch));
      default: return number_value(parse_number(text));
    }
  }

  void load_formula(Cell cell) {
    if (facts_.formula == FormulaType::data_table) {
      return load_array(
          cell, model_.define_uncalculable("TABLE()", "a what-if data table is not calculated"));
    }
    if (trim(formula_text_).empty()) {
      // Any other empty <f> only marks a cell of an array formula.
      if (facts_.formula == FormulaType::shared) follow_shared_formula(cell);
      return;
    }
    unescape(formula_text_);
    const FormulaId formula = model_.define_formula(cell, formula_text_, Notation::a1);
    if (facts_.formula == FormulaType::array) return load_array(cell, formula);
    if (facts_.formula == FormulaType::shared) {
      // Some writers use an index again for another formula.
      std::uint32_t slot = shared_slot();
      if (layout_.shared_masters[slot]) {
        shared_slots_.erase(facts_.shared_index);
        slot = shared_slot();
      }
      layout_.shared_masters[slot] = cell;
      shared_formulas_[slot] = formula;
    }
    model_.load_formula(cell, formula);
  }

  void load_array(Cell anchor, FormulaId formula) {
    const bool has_area =
        facts_.formula_area && workbook::first_cell(*facts_.formula_area) == anchor;
    const Area area = has_area ? *facts_.formula_area : workbook::area_of(anchor);
    model_.load_array({area, formula, facts_.is_dynamic ? ArrayKind::dynamic : ArrayKind::fixed});
    layout_.arrays[anchor] = area;
  }

  /// The place of the current cell's shared formula in `shared_masters` and `shared_formulas_`.
  std::uint32_t shared_slot() {
    const auto [entry, is_new] = shared_slots_.try_emplace(
        facts_.shared_index, static_cast<std::uint32_t>(shared_formulas_.size()));
    if (is_new) {
      layout_.shared_masters.emplace_back();
      shared_formulas_.emplace_back();
    }
    return entry->second;
  }

  void follow_shared_formula(Cell cell) {
    const std::uint32_t slot = shared_slot();
    span_.master = slot + 1;
    if (layout_.shared_masters[slot]) return model_.load_formula(cell, shared_formulas_[slot]);
    early_followers_.emplace_back(cell, slot);
  }

  void end_sheet() {
    layout_.size = tag().end;
    std::optional<FormulaId> missing;
    for (const auto& [cell, slot] : early_followers_) {
      const bool has_master = layout_.shared_masters[slot].has_value();
      if (!has_master && !missing) {
        missing = model_.define_uncalculable("", "the file lacks the text of this shared formula");
      }
      model_.load_formula(cell, has_master ? shared_formulas_[slot] : *missing);
    }
    load_hidden_rows();
  }

  /// A file does not say why a row is hidden. An advanced filter leaves only `filterMode` behind.
  void load_hidden_rows() {
    for (const std::int32_t row : hidden_rows_) {
      const auto holds_row = [&](const Area& filter) {
        return row > filter.row && row < workbook::end_row(filter);
      };
      const bool is_filtered =
          filters_.empty() ? in_filter_mode_ : std::ranges::any_of(filters_, holds_row);
      model_.set_row_state(sheet_, row, 1,
                           is_filtered ? Resolver::RowState::filtered : Resolver::RowState::hidden);
    }
  }

  bool refuse(const std::string& detail) {
    fail(damaged(detail));
    return false;
  }

  const std::int32_t sheet_;
  const SharedParts& shared_;
  std::vector<Area> filters_;
  workbook::Model& model_;
  SheetLayout& layout_;

  std::size_t followed_ = 0;
  std::string prefix_;
  std::string namespace_;

  CellSpan span_{.row = -1};
  CellFacts facts_;
  std::string value_text_;
  std::string formula_text_;

  std::unordered_map<std::int64_t, std::uint32_t> shared_slots_;
  std::vector<FormulaId> shared_formulas_;
  /// Cells that came before the master of their shared formula.
  std::vector<std::pair<Cell, std::uint32_t>> early_followers_;

  std::vector<std::int32_t> hidden_rows_;
  /// Set inside the sheet's <autoFilter>.
  std::optional<Area> filter_area_;
  bool in_filter_mode_ = false;
};

}  // namespace

Expected<SheetLayout> read_sheet(const ZipReader& archive, const std::string& part,
                                 std::int32_t sheet, const SharedParts& shared,
                                 std::vector<Area> filters, workbook::Model& model) {
  SheetLayout layout{.part = part};
  SheetReader reader(sheet, shared, std::move(filters), model, layout);
  if (auto failure = reader.read(archive, part)) return *failure;
  layout.is_utf8 = reader.is_utf8();
  return layout;
}

}  // namespace filldown::formats::xlsx
