#include "formats/xlsx/sheet_reader.hpp"

#include <algorithm>

#include "formats/io/background.hpp"
#include "formats/io/text.hpp"
#include "formats/xlsx/addresses.hpp"
#include "formats/xlsx/cell_loader.hpp"
#include "formats/xlsx/strings.hpp"

namespace filldown::formats::xlsx {
namespace {

// <worksheet><sheetData><row><c><v>
constexpr std::size_t section_depth = 2;
constexpr std::size_t row_depth = 3;
constexpr std::size_t cell_depth = 4;
constexpr std::size_t content_depth = 5;

constexpr std::size_t batch_cells = 2048;
constexpr std::size_t batch_text_bytes = std::size_t{1} << 20;

FormulaType formula_type(std::string_view name) {
  if (name == "shared") return FormulaType::shared;
  if (name == "array") return FormulaType::array;
  return name == "dataTable" ? FormulaType::data_table : FormulaType::normal;
}

/// As Excel shows it: `TABLE(row input, column input)`.
std::string data_table_formula(const XmlElement& element) {
  const auto input = [&](std::string_view name, std::string_view deleted) {
    const std::optional<Cell> cell = parse_cell(element.get(name), 0);
    return cell && !is_true(element.get(deleted)) ? workbook::cell_address(*cell) : "#REF!";
  };
  const std::string first = input("r1", "del1");
  if (is_true(element.get("dt2D"))) return "TABLE(" + first + ',' + input("r2", "del2") + ')';
  return is_true(element.get("dtr")) ? "TABLE(" + first + ",)" : "TABLE(," + first + ')';
}

/// Gathers cells into batches, which another thread loads while the next one is parsed.
class SheetReader final : public RichTextReader {
 public:
  SheetReader(std::int32_t sheet, const SharedParts& shared, std::vector<Area> filters,
              workbook::Model& model, Budget& budget, SheetLayout& layout)
      : sheet_(sheet),
        shared_(shared),
        filters_(std::move(filters)),
        model_(model),
        formats_(model.formats()),
        budget_(budget),
        layout_(layout),
        loader_(sheet, shared.strings, model, budget, layout) {
    batch_.cells.reserve(batch_cells);
  }

  /// After the document was read.
  Failure finish() {
    loading_.wait();
    if (loading_failure_) return loading_failure_;
    if (auto failure = loader_.load(batch_)) return failure;
    loader_.finish();
    return load_hidden_rows();
  }

 private:
  /// The elements that this reader is inside of form a path from the root: `followed_` is the depth
  /// of the innermost. Whatever else they hold is passed over.
  void start_element(const XmlElement& element) override {
    const std::string_view name = element.name.local;
    if (depth() > content_depth && followed_ == content_depth) {
      return start_in_string(element.name, batch_.text);
    }
    if (depth() == row_depth && name == "filterColumn" && filter_area_) {
      filters_.push_back(*std::exchange(filter_area_, std::nullopt));
    }
    if (depth() == row_depth && followed_ == 1) read_in_other_section(element);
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
      case row_depth: end_row(); break;
      case section_depth: layout_.data->end_tag = tag(); break;
      default: break;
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

  void read_in_other_section(const XmlElement& element) {
    if (element.name.local == "mergeCell") {
      if (const auto area = parse_area(element.get("ref"), sheet_)) model_.add_merged_cells(*area);
    } else if (element.name.local == "col") {
      const auto bound = [&](std::string_view name) {
        return static_cast<std::int32_t>(
            std::clamp<std::int64_t>(parse_integer(element.get(name)).value_or(1), 1, max_columns));
      };
      const std::uint32_t style = style_in(element.get("style"));
      layout_.column_styles.add(bound("min") - 1, bound("max"), style);
      formats_.load_columns(sheet_, bound("min") - 1, bound("max"), format_of(style));
    }
  }

  /// One that the workbook lacks is the default.
  std::uint32_t style_in(std::string_view attribute) const {
    const std::int64_t style = parse_integer(attribute).value_or(0);
    return style > 0 && style < std::ssize(shared_.formats) ? static_cast<std::uint32_t>(style) : 0;
  }

  workbook::FormatId format_of(std::uint32_t style) const {
    return shared_.formats.empty() ? workbook::FormatId::general : shared_.formats[style];
  }

  bool start_row(const XmlElement& element) {
    const auto address = element.find("r");
    const std::int64_t number = address ? parse_integer(*address).value_or(0) : row_ + 2;
    if (number < 1 || number > max_rows) {
      return refuse("a row's number is not within the limit of 1 to " + std::to_string(max_rows));
    }
    row_ = static_cast<std::int32_t>(number - 1);
    column_ = -1;
    layout_.rows.push_back({{.start_tag = tag()}, row_});
    if (element.flag("hidden")) hidden_rows_.push_back(row_);
    std::optional<std::uint32_t>& style = layout_.rows.back().style;
    if (element.flag("customFormat")) style = style_in(element.get("s"));
    formats_.start_row(style ? std::optional(format_of(*style)) : std::nullopt);
    return true;
  }

  void end_row() {
    layout_.rows.back().end_tag = tag();
    formats_.end_row(sheet_, row_, 1);
  }

  bool start_cell(const XmlElement& element) {
    RawCell& cell = batch_.cells.emplace_back();
    ++column_;
    std::uint32_t style = 0;
    for (const auto& [attribute, value] : element.attributes) {
      const std::string_view name = attribute.qualified();
      if (name == "r") {
        const auto address = parse_cell(value, sheet_);
        if (!address) return refuse("a cell's address is not within the limit of A1 to XFD1048576");
        row_ = address->row;
        column_ = address->column;
      } else if (name == "s") {
        style = style_in(value);
      } else if (name == "t") {
        cell.type = cell_type(value);
      } else if (name == "cm") {
        cell.is_dynamic = shared_.dynamic_marks.contains(parse_integer(value).value_or(0));
      } else if (name == "vm") {
        const auto error = shared_.rich_errors.find(parse_integer(value).value_or(0));
        if (error != shared_.rich_errors.end()) cell.rich_error = error->second;
      }
    }
    if (column_ >= max_columns) {
      return refuse("a row has more than the limit of " + std::to_string(max_columns) + " cells");
    }
    formats_.load_cells(sheet_, column_, column_ + 1, format_of(style));
    cell.span.row = row_;
    cell.span.column = column_;
    cell.span.start_tag = tag();
    cell.span.content_end = cell.span.start_tag.end;
    cell.span.formula = {cell.span.content_end, cell.span.content_end};
    return true;
  }

  bool start_content(const XmlElement& element) {
    RawCell& cell = batch_.cells.back();
    const std::string_view name = element.name.local;
    if (name == "f") {
      start_formula(element, cell);
      return true;
    }
    if (name != "v" && name != "is") return false;
    cell.has_value = true;
    cell.value_text.begin = batch_.text.size();
    if (name == "v") capture_text(&batch_.text);
    if (name == "is") cell.type = CellType::string;
    return true;
  }

  void start_formula(const XmlElement& element, RawCell& cell) {
    cell.span.formula.begin = tag().begin;
    cell.formula = formula_type(element.get("t"));
    if (cell.formula == FormulaType::shared) {
      cell.shared_index = parse_integer(element.get("si")).value_or(-1);
    } else if (cell.formula != FormulaType::normal) {
      cell.formula_area = parse_area(element.get("ref"), sheet_).value_or(Area{});
    }
    cell.formula_text.begin = batch_.text.size();
    if (cell.formula == FormulaType::data_table) {
      batch_.text += data_table_formula(element);
      cell.is_dynamic = false;
    } else {
      capture_text(&batch_.text);
    }
  }

  void end_content(const XmlName& name) {
    RawCell& cell = batch_.cells.back();
    capture_text(nullptr);
    cell.span.content_end = tag().end;
    if (name.local == "f") cell.span.formula.end = cell.span.content_end;
    (name.local == "f" ? cell.formula_text : cell.value_text).end = batch_.text.size();
  }

  void end_cell() {
    batch_.cells.back().span.end_tag = tag();
    ++layout_.rows.back().cells;
    if (batch_.cells.size() < batch_cells && batch_.text.size() < batch_text_bytes) return;
    loading_.wait();
    if (!check(loading_failure_)) return;
    std::swap(batch_, full_batch_);
    batch_.cells.clear();
    batch_.text.clear();
    loading_.start([this] { loading_failure_ = loader_.load(full_batch_); });
  }

  /// A file does not say why a row is hidden. An advanced filter leaves only `filterMode` behind.
  Failure load_hidden_rows() {
    std::ranges::sort(hidden_rows_);
    std::ranges::sort(filters_, {}, &Area::row);
    auto next_filter = filters_.begin();
    std::int32_t filtered_end = 0;
    std::int32_t last_row = 0;
    for (const std::int32_t row : hidden_rows_) {
      // At worst, two bits for each row down to here.
      if (auto failure = budget_.add_bytes((row - std::exchange(last_row, row)) / 4))
        return failure;
      for (; next_filter != filters_.end() && next_filter->row < row; ++next_filter) {
        filtered_end = std::max(filtered_end, workbook::end_row(*next_filter));
      }
      const bool is_filtered = filters_.empty() ? in_filter_mode_ : row < filtered_end;
      model_.set_row_state(sheet_, row, 1,
                           is_filtered ? Resolver::RowState::filtered : Resolver::RowState::hidden);
    }
    return {};
  }

  bool refuse(const std::string& detail) {
    fail(damaged(detail));
    return false;
  }

  const std::int32_t sheet_;
  const SharedParts& shared_;
  std::vector<Area> filters_;
  workbook::Model& model_;
  /// The loading thread leaves them alone.
  workbook::NumberFormats& formats_;
  Budget& budget_;
  SheetLayout& layout_;

  std::size_t followed_ = 0;
  std::string prefix_;
  std::string namespace_;

  std::int32_t row_ = -1;
  std::int32_t column_ = -1;
  CellBatch batch_;

  std::vector<std::int32_t> hidden_rows_;
  /// Set inside the sheet's <autoFilter>.
  std::optional<Area> filter_area_;
  bool in_filter_mode_ = false;

  // On a cache line of their own, as the other thread uses them.
  alignas(64) CellLoader loader_;
  CellBatch full_batch_;
  Failure loading_failure_;
  Background loading_;
};

}  // namespace

Expected<SheetLayout> read_sheet(const ZipReader& archive, const std::string& part,
                                 std::int32_t sheet, const SharedParts& shared,
                                 std::vector<Area> filters, workbook::Model& model,
                                 Budget& budget) {
  SheetLayout layout{.part = part};
  SheetReader reader(sheet, shared, std::move(filters), model, budget, layout);
  if (auto failure = reader.read(archive, part)) return *failure;
  if (auto failure = reader.finish()) return *failure;
  layout.is_utf8 = reader.is_utf8();
  return layout;
}

}  // namespace filldown::formats::xlsx
