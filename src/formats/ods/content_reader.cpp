#include "formats/ods/content_reader.hpp"

#include <cmath>

#include "formats/io/text.hpp"
#include "formats/ods/table_walker.hpp"
#include "workbook/contents.hpp"
#include "workbook/geometry.hpp"

namespace filldown::formats::ods {
namespace {

/// About what a compiled formula takes. One that is repeated keeps its text, and so is another
/// relative formula in each cell.
constexpr std::int64_t formula_bytes = 2048;
constexpr std::int64_t bytes_per_formula_letter = 16;

/// An xsd:duration of days and less, such as PT36H30M, in days.
std::optional<double> parse_duration(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  if (sign < 0) text.remove_prefix(1);
  if (!text.starts_with('P')) return {};
  double seconds = 0;
  for (text.remove_prefix(1); !text.empty();) {
    if (text.starts_with('T')) text.remove_prefix(1);
    const std::size_t end = text.find_first_of("DHMS");
    const auto count =
        end != std::string_view::npos ? parse_number(text.substr(0, end)) : std::nullopt;
    if (!count) return {};
    seconds += *count * (text[end] == 'D'   ? 86400
                         : text[end] == 'H' ? 3600
                         : text[end] == 'M' ? 60
                                            : 1);
    text.remove_prefix(end + 1);
  }
  return sign * seconds / 86400;
}

class ContentReader final : public TableWalker {
 public:
  ContentReader(Styles& styles, workbook::Model& model, Budget& budget)
      : styles_(styles), formats_(model.formats()), model_(model), budget_(budget) {
    model_.set_dialect(dialect_);
  }

  Failure finish() {
    if (!has_spreadsheet()) return Diagnostic{.message = "this document is not a spreadsheet"};
    // Only now are all sheets known.
    for (auto& [name, base_address] : names_) {
      const Expected<Tokens> base =
          parse('[' + base_address + ']',
                {.notation = Notation::open_formula, .resolver = &model_.resolver()});
      if (const auto* cell =
              base && base->size() == 1 ? std::get_if<Reference>(&base->front().item) : nullptr) {
        name.base = {std::max(0, cell->sheet), cell->top.index, cell->left.index};
      }
      model_.add_name(std::move(name));
    }
    for (workbook::PivotTable& pivot : pivot_tables_) model_.add_pivot_table(std::move(pivot));
    return {};
  }

 private:
  enum class Holds : std::uint8_t { nothing, value, text, error };

  void start_sheet(const XmlElement& element) override {
    if (!check(budget_.add_sheet())) return;
    table_name_ = element.get("name");
    styled_columns_ = 0;
    if (const auto linked = linked_sheet_in(table_name_)) {
      linked_sheet_ = model_.contents().catalog.links().add_sheet(linked->url, linked->sheet);
    } else {
      model_.add_sheet(table_name_);
    }
  }

  std::optional<workbook::FormatId> format_in(const XmlElement& element, std::string_view name) {
    const std::optional<std::string_view> style = element.find(name);
    return style ? std::optional(styles_.format_of(*style)) : std::nullopt;
  }

  void read_column(const XmlElement& element) {
    const std::int32_t first = styled_columns_;
    styled_columns_ =
        std::min(max_columns, first + count_in(element, "number-columns-repeated", max_columns));
    const auto format = format_in(element, "default-cell-style-name");
    if (format) formats_.load_columns(here().sheet, first, styled_columns_, *format);
  }

  /// A date or a time is shown as one even if its style does not say so.
  void read_format(const XmlElement& element, std::string_view type) {
    const Area& area = here();
    std::optional<workbook::FormatId> format = format_in(element, "style-name");
    if ((type == "date" || type == "time") &&
        format.value_or(formats_.inherited(area.sheet, area.column)) ==
            workbook::FormatId::general) {
      const bool is_clock = value_.number >= 0 && value_.number < 1;
      format = formats_.define(type == "date" ? "yyyy-mm-dd" : is_clock ? "h:mm:ss" : "[h]:mm:ss");
    }
    if (format) formats_.load_cells(area.sheet, area.column, area.column + area.columns, *format);
  }

  void end_row() override {
    if (!in_link_cache()) formats_.end_row(here().sheet, here().row, here().rows);
  }

  void start_row(const XmlElement& element) override {
    if (in_link_cache()) return;
    formats_.start_row(format_in(element, "default-cell-style-name"));
    const std::string_view visibility = element.get("visibility");
    const int rows = std::min(here().rows, max_rows - here().row);
    if (rows == 0 || (visibility != "collapse" && visibility != "filter")) return;
    // Two bits for each.
    if (!check(budget_.add_bytes(rows / 4))) return;
    model_.set_row_state(
        here().sheet, here().row, rows,
        visibility == "filter" ? Resolver::RowState::filtered : Resolver::RowState::hidden);
  }

  void start_cell(const XmlElement& element) override {
    text_.clear();
    paragraphs_ = 0;
    formula_ = element.get("formula");
    matrix_ = {};
    if (!formula_.empty() && element.find("number-matrix-rows-spanned")) {
      matrix_ = {
          here().sheet, here().row, here().column,
          count_in(element, "number-matrix-rows-spanned", std::max(1, max_rows - here().row)),
          count_in(element, "number-matrix-columns-spanned",
                   std::max(1, max_columns - here().column))};
    }
    // There are two attributes of this name: OpenDocument's, and LibreOffice's, which knows errors.
    std::string_view type;
    for (const auto& [name, value] : element.attributes) {
      if (name.local == "value-type" && type != "error") type = value;
    }
    read_value(element, type);
    if (in_link_cache()) return;
    read_format(element, type);
    spills_ = matrix_.rows > 0 && element.flag("spills");
    if (type == "error" && element.flag("unknown")) model_.distrust_saved_errors();
    if (element.find("number-columns-spanned") || element.find("number-rows-spanned")) {
      model_.add_merged_cells({here().sheet, here().row, here().column,
                               count_in(element, "number-rows-spanned", max_rows),
                               count_in(element, "number-columns-spanned", max_columns)});
    }
  }

  void read_value(const XmlElement& element, std::string_view type) {
    holds_ = Holds::value;
    std::optional<double> number;
    if (type == "float" || type == "percentage" || type == "currency") {
      number = parse_number(element.get("value"));
    } else if (type == "date") {
      number = parse_date_time(element.get("date-value"), dialect_.epoch);
    } else if (type == "time") {
      number = parse_duration(element.get("time-value"));
    } else if (type == "boolean") {
      // LibreOffice writes any other number that is formatted as a boolean here too.
      number = parse_number(element.get("boolean-value"));
      const bool is_truth = !number || *number == 0 || *number == 1;
      value_ =
          is_truth ? Value::of_boolean(element.flag("boolean-value")) : Value::of_number(*number);
      return;
    } else if (const std::string_view text = element.get("string-value");
               !text.empty() && type != "error") {
      if (check(check_text_length(text))) value_ = model_.intern(text);
      return;
    } else {
      holds_ = type == "error" ? Holds::error : type == "string" ? Holds::text : Holds::nothing;
      return;
    }
    if (!number && formula_.empty()) {
      fail(damaged("a cell in row " + std::to_string(here().row + 1) + " of " + table_name_ +
                   " has no valid " + std::string(type) + " value"));
    }
    value_ =
        number && std::isfinite(*number) ? Value::of_number(*number) : Value::of_error(Error::num);
  }

  void start_paragraph() override {
    if (paragraphs_++ > 0) text_ += '\n';
    in_paragraph_ = true;
    capture_text(&text_);
  }

  void end_paragraph() override {
    in_paragraph_ = false;
    capture_text(nullptr);
  }

  Value cell_value() {
    // Older programs mark an error only by what the cell shows. Err:502 is one of LibreOffice's
    // own.
    const bool may_be_error = holds_ == Holds::error || !formula_.empty();
    if (const auto error = may_be_error ? parse_error(text_) : std::nullopt)
      return Value::of_error(*error);
    if (holds_ == Holds::error) return Value::of_error(Error::value);
    if (holds_ == Holds::value) return value_;
    return holds_ == Holds::text || !text_.empty() ? model_.intern(text_) : Value{};
  }

  void end_cell() override {
    if (!check(check_text_length(text_))) return;
    const Value value = cell_value();
    if (value.tag == Tag::blank && formula_.empty()) return;
    const Area& area = here();
    if (area.row + area.rows > max_rows || area.column + area.columns > max_columns) {
      return fail(past_limit("a cell lies past row 1,048,576 or column XFD"));
    }
    if (in_link_cache()) return load_linked_cells(value);
    const std::int64_t repeats = workbook::cell_count(area) - 1;
    const std::int64_t each = formula_bytes + bytes_per_formula_letter * std::ssize(formula_);
    if (!check(budget_.add_cells(area)) ||
        (!formula_.empty() && !check(budget_.add_bytes(repeats * each))) ||
        (matrix_.rows > 0 && !check(budget_.add_array(matrix_)))) {
      return;
    }
    for (int row = area.row; row < area.row + area.rows; ++row) {
      for (int column = area.column; column < area.column + area.columns; ++column) {
        model_.load_value({area.sheet, row, column}, value);
        if (!formula_.empty()) load_formula({area.sheet, row, column});
      }
    }
  }

  void load_linked_cells(Value value) {
    Area area = here();
    area.sheet = linked_sheet_;
    if (value.tag == Tag::blank || !check(budget_.add_linked_cells(area))) return;
    workbook::Links& links = model_.contents().catalog.links();
    workbook::for_each_cell(area, [&](Cell cell) { links.load_value(cell, value); });
  }

  void load_formula(Cell cell) {
    const workbook::FormulaText formula = formula_in(formula_);
    const workbook::FormulaId id = model_.define_formula(cell, formula.text, formula.notation);
    if (matrix_.rows == 0) return model_.load_formula(cell, id);
    const bool is_first = cell.row == matrix_.row && cell.column == matrix_.column;
    model_.load_array({is_first ? matrix_ : Area{cell.sheet, cell.row, cell.column, 1, 1}, id,
                       spills_ ? workbook::ArrayKind::dynamic : workbook::ArrayKind::fixed});
  }

  /// A prefix before the `=` names the syntax.
  workbook::FormulaText formula_in(std::string_view text) const {
    const std::size_t colon = text.find(":=");
    const bool has_prefix = colon != std::string_view::npos && text.find_first_of("=[(\"") > colon;
    const bool is_excel =
        has_prefix && namespace_of(text.substr(0, colon + 1)).ends_with("/excel/formula");
    return {std::string(text.substr(has_prefix ? colon + 1 : 0)),
            is_excel ? Notation::a1 : Notation::open_formula};
  }

  void start_other(const XmlElement& element) override {
    const std::string_view name = element.name.local;
    if (in_paragraph_) return add_white_space(element);
    if (in_link_cache()) return;
    if (!has_spreadsheet()) return styles_.start_element(element);
    if (name == "table-column" && in_sheet() && !in_row()) return read_column(element);
    if (name == "calculation-settings" || name == "null-date") return read_settings(element);
    if (name == "iteration") {
      model_.set_iteration({element.get("status") == "enable",
                            element.find("steps") ? count_in(element, "steps", 32'767) : 100,
                            parse_number(element.get("maximum-difference")).value_or(0.001)});
    } else if (name == "named-expression") {
      add_name(element, formula_in(element.get("expression")));
    } else if (name == "named-range" || name == "database-range") {
      add_name(element, range_in(element));
    } else if (name == "data-pilot-table") {
      pivot_tables_.push_back(
          {std::string(element.get("name")), area_in(element.get("target-range-address"))});
    } else if (name == "source-cell-range" && !pivot_tables_.empty()) {
      pivot_tables_.back().sources.push_back(range_in(element));
    }
  }

  Area area_in(std::string_view address) const {
    const Expected<Tokens> tokens =
        parse('[' + std::string(address) + ']',
              {.notation = Notation::open_formula, .resolver = &model_.resolver()});
    const auto* cells = tokens ? std::get_if<Reference>(&tokens->front().item) : nullptr;
    if (!cells) return {};
    const std::int32_t sheet = std::max(0, cells->sheet);
    return workbook::hull({sheet, cells->top.index, cells->left.index, 1, 1},
                          {sheet, cells->bottom.index, cells->right.index, 1, 1});
  }

  /// The address of a database range is absolute, though it is written without `$`.
  static workbook::FormulaText range_in(const XmlElement& element) {
    std::string text = "[" + std::string(element.get("cell-range-address"));
    bool quoted = false;
    bool after_dot = false;
    char last = '\0';
    for (const char c : element.get("target-range-address")) {
      quoted ^= c == '\'';
      const auto is_digit = [](char x) { return x >= '0' && x <= '9'; };
      const bool in_cell = !quoted && after_dot;
      if (in_cell && c != '$' && last != '$' && (last == '.' || (is_digit(c) && !is_digit(last))))
        text += '$';
      text += last = c;
      if (c == '.' || c == ':') after_dot = c == '.';
    }
    return {text + "]", Notation::open_formula};
  }

  void add_name(const XmlElement& element, workbook::FormulaText definition) {
    names_.emplace_back(
        workbook::DefinedName{std::string(element.get("name")),
                              in_sheet() ? here().sheet : workbook::DefinedName::global,
                              std::move(definition)},
        element.get("base-cell-address"));
  }

  void add_white_space(const XmlElement& element) {
    if (element.name.local == "tab") text_ += '\t';
    if (element.name.local == "line-break") text_ += '\n';
    if (element.name.local != "s") return;
    const std::int32_t count = count_in(element, "c", 1 << 16);
    if (check(budget_.add_bytes(count))) text_.append(static_cast<std::size_t>(count), ' ');
  }

  void read_settings(const XmlElement& element) {
    if (element.name.local == "null-date") {
      const std::string_view date = element.find("date-value").value_or("1899-12-30").substr(0, 10);
      if (date == "1900-01-01") {
        dialect_.epoch = Dialect::Epoch::from_1900_01_01;
      } else if (date == "1904-01-01") {
        dialect_.epoch = Dialect::Epoch::from_1904_01_01;
      } else if (date != "1899-12-30") {
        fail(unsupported("dates count from " + std::string(date) + ", which Filldown cannot do"));
      }
    } else {
      dialect_.case_sensitive = element.flag("case-sensitive", true);
      dialect_.match_whole_cell = element.flag("search-criteria-must-apply-to-whole-cell", true);
      if (!element.flag("use-regular-expressions", true))
        dialect_.patterns = Dialect::Patterns::none;
      dialect_.first_short_year = static_cast<std::int16_t>(std::clamp<std::int64_t>(
          parse_integer(element.get("null-year")).value_or(dialect_.first_short_year), 0, 9900));
      if (element.flag("precision-as-shown")) {
        model_.set_precision_as_displayed();
        if (const auto general = styles_.general_format()) formats_.set_general(*general);
      }
      if (element.flag("use-wildcards")) dialect_.patterns = Dialect::Patterns::wildcards;
    }
    model_.set_dialect(dialect_);
  }

  Styles& styles_;
  workbook::NumberFormats& formats_;
  workbook::Model& model_;
  Budget& budget_;
  Dialect dialect_ = Dialect::open_document();
  /// Each with the address of its base cell.
  std::vector<std::pair<workbook::DefinedName, std::string>> names_;
  std::vector<workbook::PivotTable> pivot_tables_;

  // The open table.
  std::string table_name_;
  /// Its number among the links, if it is a cache.
  std::int32_t linked_sheet_ = 0;
  /// How many of its columns have been declared.
  std::int32_t styled_columns_ = 0;

  // The open cell.
  Holds holds_ = Holds::nothing;
  Value value_;
  std::string text_;
  std::string formula_;
  Area matrix_;
  bool spills_ = false;
  int paragraphs_ = 0;
  bool in_paragraph_ = false;
};

}  // namespace

Failure read_content(ByteSource& source, const std::string& part, Styles& styles,
                     workbook::Model& model, Budget& budget) {
  ContentReader reader(styles, model, budget);
  if (auto failure = reader.read(source, part)) return failure;
  return reader.finish();
}

}  // namespace filldown::formats::ods
