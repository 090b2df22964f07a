#include "formats/ods/table_walker.hpp"

#include <algorithm>

#include "formats/io/text.hpp"

namespace filldown::formats::ods {
namespace {

bool groups_rows(std::string_view name) {
  return name == "table-row-group" || name == "table-rows" || name == "table-header-rows";
}

}  // namespace

std::int32_t count_in(const XmlElement& element, std::string_view attribute, std::int32_t most) {
  const std::optional<std::string_view> text = element.find(attribute);
  if (!text) return 1;
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(parse_integer(*text).value_or(1), 1, most));
}

std::optional<LinkedSheet> linked_sheet_in(std::string_view table_name) {
  const std::size_t end = table_name.find("'#", 1);
  if (!table_name.starts_with('\'') || end == std::string_view::npos) return {};
  return LinkedSheet{table_name.substr(1, end - 1), table_name.substr(end + 2)};
}

void TableWalker::start_element(const XmlElement& element) {
  const std::string_view name = element.name.local;
  const std::size_t parent = element.depth - 1;
  if (parent == 0) return start_other(element);

  if (parent == row_depth_ && (name == "table-cell" || name == "covered-table-cell")) {
    cell_depth_ = element.depth;
    here_.columns = count_in(element, "number-columns-repeated", max_columns + 1);
    start_cell(element);
  } else if (parent == cell_depth_ && name == "p") {
    start_paragraph();
  } else if (parent == row_parent_depth_ && name == "table-row") {
    row_depth_ = element.depth;
    here_.rows = count_in(element, "number-rows-repeated", max_rows + 1);
    here_.column = 0;
    start_row(element);
  } else if (parent == row_parent_depth_ && groups_rows(name)) {
    row_parent_depth_ = element.depth;
  } else if (parent == spreadsheet_depth_ && name == "table") {
    sheet_depth_ = row_parent_depth_ = element.depth;
    in_link_cache_ = linked_sheet_in(element.get("name")).has_value();
    here_ = {.sheet = here_.sheet + (in_link_cache_ ? 0 : 1)};
    start_sheet(element);
  } else if (name == "spreadsheet" && spreadsheet_depth_ == 0) {
    spreadsheet_depth_ = element.depth;
  } else {
    start_other(element);
  }
}

void TableWalker::end_element(const XmlName& name) {
  if (depth() == cell_depth_) {
    end_cell();
    here_.column = std::min(max_columns, here_.column + here_.columns);
    cell_depth_ = 0;
  } else if (cell_depth_ != 0 && depth() == cell_depth_ + 1 && name.local == "p") {
    end_paragraph();
  } else if (depth() == row_depth_) {
    end_row();
    here_.row = std::min(max_rows, here_.row + here_.rows);
    row_depth_ = 0;
  } else if (depth() == sheet_depth_) {
    sheet_depth_ = row_parent_depth_ = 0;
    in_link_cache_ = false;
  } else if (depth() == row_parent_depth_) {
    --row_parent_depth_;
  } else {
    end_other();
  }
}

}  // namespace filldown::formats::ods
