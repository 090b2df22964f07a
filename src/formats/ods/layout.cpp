#include "formats/ods/layout.hpp"

#include <algorithm>
#include <limits>

#include "formats/ods/table_walker.hpp"

namespace filldown::formats::ods {
namespace {

class LayoutReader final : public TableWalker {
 public:
  LayoutReader(const std::vector<std::vector<Cell>>& changed,
               const std::vector<workbook::DefinedName>& edited_names)
      : changed_(changed), edited_names_(edited_names) {}

  Layout layout;

 private:
  Extent tag_in_row() const {
    return {static_cast<std::uint32_t>(tag().begin - row_->whole.begin),
            static_cast<std::uint32_t>(tag().end - row_->whole.begin)};
  }

  void start_sheet(const XmlElement& /*element*/) override {
    if (!in_link_cache()) layout.sheets.emplace_back();
  }

  void start_row(const XmlElement& /*element*/) override {
    if (in_link_cache() || here().sheet >= std::ssize(changed_)) return;
    const std::vector<Cell>& cells = changed_[here().sheet];
    const auto next = std::ranges::lower_bound(cells, here().row, {}, &Cell::row);
    if (next == cells.end() || next->row >= here().row + here().rows) return;
    row_ = &layout.sheets.back().rows.emplace_back(RowLayout{here().row, here().rows, tag()});
    row_->start_tag_end = tag_in_row().end;
  }

  void end_row() override {
    if (in_link_cache()) return;
    if (row_ != nullptr) row_->whole.end = tag().end;
    if (row_ != nullptr && row_->whole.size() > std::numeric_limits<std::uint32_t>::max()) {
      fail(past_limit("a row to be changed is longer than the limit of 4 GiB"));
    }
    row_ = nullptr;
    layout.sheets.back().row_count = here().row + here().rows;
    layout.sheets.back().end = tag().end;
  }

  void start_cell(const XmlElement& element) override {
    if (row_ == nullptr) return;
    CellLayout& cell = row_->cells.emplace_back(CellLayout{here().columns, tag_in_row()});
    const std::string_view own_type = element.get("value-type");
    for (const std::string_view type : {"float", "percentage", "currency", "date", "time"}) {
      if (own_type == type) cell.number_type = type;
    }
  }

  void start_paragraph() override {
    if (row_ != nullptr && row_->cells.back().paragraphs.begin == 0) {
      row_->cells.back().paragraphs.begin = tag_in_row().begin;
    }
  }

  void end_paragraph() override {
    if (row_ != nullptr) row_->cells.back().paragraphs.end = tag_in_row().end;
  }

  void end_cell() override {
    if (row_ == nullptr) return;
    CellLayout& cell = row_->cells.back();
    cell.end_tag = tag_in_row();
    if (cell.paragraphs.begin == 0) cell.paragraphs = {cell.end_tag.begin, cell.end_tag.begin};
  }

  void find_name(const XmlElement& element) {
    const std::int32_t sheet = in_sheet() ? here().sheet : workbook::DefinedName::global;
    for (const workbook::DefinedName& name : edited_names_) {
      if (name.name != element.get("name") || name.sheet != sheet) continue;
      layout.names.push_back({tag(), name.definition.text});
    }
  }

  void start_other(const XmlElement& element) override {
    if (in_link_cache()) return;
    if (element.name.local == "named-expression" && !in_row()) return find_name(element);
    if (element.depth != 1) return;
    for (const auto& [name, uri] : element.attributes) {
      if (name.prefix != "xmlns:") continue;
      const std::string prefix = std::string(name.local) + ':';
      if (uri.ends_with("opendocument:xmlns:office:1.0")) layout.prefixes.office = prefix;
      if (uri.ends_with("opendocument:xmlns:table:1.0")) layout.prefixes.table = prefix;
      if (uri.ends_with("opendocument:xmlns:text:1.0")) layout.prefixes.text = prefix;
      if (uri == calcext_namespace) layout.prefixes.calcext = prefix;
    }
  }

  const std::vector<std::vector<Cell>>& changed_;
  const std::vector<workbook::DefinedName>& edited_names_;
  /// The open row, if it holds a changed cell.
  RowLayout* row_ = nullptr;
};

}  // namespace

Expected<Layout> find_layout(ByteSource& source, const std::vector<std::vector<Cell>>& changed,
                             const std::vector<workbook::DefinedName>& edited_names) {
  LayoutReader reader(changed, edited_names);
  if (auto failure = reader.read(source, "the document")) return *failure;
  if (!reader.is_utf8()) return unsupported("the document is not in UTF-8, and cannot be changed");
  if (reader.layout.sheets.size() != changed.size()) {
    return unsupported("a sheet that was added cannot be saved");
  }
  return std::move(reader.layout);
}

}  // namespace filldown::formats::ods
