#include "formats/xlsx/external_links.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formats/io/text.hpp"
#include "formats/io/xml_reader.hpp"
#include "formats/xlsx/addresses.hpp"
#include "formats/xlsx/cell_values.hpp"
#include "formats/xlsx/strings.hpp"
#include "workbook/contents.hpp"

namespace filldown::formats::xlsx {
namespace {

/// DDE and OLE links have none of the elements that it reads, and so stay unknown.
class LinkReader final : public XmlReader {
 public:
  LinkReader(std::string book, workbook::Model& model, Budget& budget)
      : book_(std::move(book)),
        model_(model),
        links_(model.contents().catalog.links()),
        budget_(budget) {}

 private:
  struct Sheet {
    std::string name;
    std::int32_t number = 0;
  };
  struct CachedCell {
    Cell cell;
    Value value;
  };

  /// Null if the element names none.
  const Sheet* sheet_of(const XmlElement& element) const {
    const std::int64_t index = parse_integer(element.get("sheetId")).value_or(-1);
    return index >= 0 && index < std::ssize(sheets_) ? &sheets_[index] : nullptr;
  }

  void start_element(const XmlElement& element) override {
    const std::string_view name = element.name.local;
    if (name == "sheetName" && check(budget_.add_sheet())) {
      const std::string sheet = text_attribute(element, "val");
      sheets_.push_back({sheet, links_.add_sheet(book_, sheet)});
    } else if (name == "definedName") {
      const Sheet* owner = sheet_of(element);
      links_.add_name(book_, owner ? owner->name : "", text_attribute(element, "name"),
                      text_attribute(element, "refersTo"));
    } else if (name == "sheetData") {
      start_sheet(element);
    } else if (name == "row" && here_) {
      const std::int64_t row = parse_integer(element.get("r")).value_or(here_->row + 2);
      here_ =
          Cell{here_->sheet,
               static_cast<std::int32_t>(std::clamp<std::int64_t>(row, 0, max_rows + 1) - 1), -1};
    } else if (name == "cell" && here_) {
      start_cell(element);
    } else if (name == "v" && here_) {
      capture_text(&text_);
    }
  }

  void end_element(const XmlName& name) override {
    capture_text(nullptr);
    if (here_ && name.local == "cell") end_cell();
    if (here_ && name.local == "sheetData") end_sheet();
  }

  void start_sheet(const XmlElement& element) {
    const Sheet* sheet = sheet_of(element);
    if (sheet == nullptr || here_ || !loaded_.insert(sheet->number).second) return;
    here_ = Cell{sheet->number, -1, -1};
    if (element.flag("refreshError")) links_.set_incomplete(sheet->number);
  }

  void start_cell(const XmlElement& element) {
    const auto address = element.find("r");
    here_ = address ? parse_cell(*address, here_->sheet)
                    : Cell{here_->sheet, here_->row, here_->column + 1};
    if (!here_ || !workbook::contains(workbook::whole_sheet(here_->sheet), *here_)) {
      here_.reset();
      return fail(damaged("a linked cell has no valid address"));
    }
    type_ = cell_type(element.get("t"));
    text_.clear();
  }

  void end_cell() {
    if (here_->row < 0 || here_->row >= max_rows || here_->column < 0) return;
    const Area area = workbook::area_of(*here_);
    if (!check(check_text_length(text_)) || !check(budget_.add_linked_cells(area))) return;
    if (const auto value = cached_value()) return cells_.push_back({*here_, *value});
    fail(damaged("a linked cell holds a value that does not fit its type"));
  }

  std::optional<Value> cached_value() {
    // There are no shared strings here, and Excel reads both types as the text itself.
    if (type_ == CellType::string || type_ == CellType::shared_string) {
      unescape(text_);
      return model_.intern(text_);
    }
    return plain_value(type_, text_, model_.dialect().epoch);
  }

  /// In any other order than from the top, each cell might move all those below it.
  void end_sheet() {
    std::ranges::stable_sort(cells_, workbook::ReadingOrder(), &CachedCell::cell);
    for (const auto& [cell, value] : cells_) links_.load_value(cell, value);
    cells_.clear();
    here_.reset();
  }

  std::string book_;
  workbook::Model& model_;
  workbook::Links& links_;
  Budget& budget_;
  std::vector<Sheet> sheets_;
  std::set<std::int32_t> loaded_;

  // The open sheet, and its latest cell.
  std::vector<CachedCell> cells_;
  std::optional<Cell> here_;
  CellType type_ = CellType::number;
  std::string text_;
};

}  // namespace

Failure read_external_links(const ZipReader& archive, const std::vector<std::string>& ids,
                            const std::vector<Relationship>& relationships, workbook::Model& model,
                            Budget& budget) {
  std::map<std::string_view, const std::string*> parts;
  for (const auto& [id, kind, part] : relationships) {
    if (kind == "externalLink" && archive.contains(part)) parts[id] = &part;
  }
  // A part that was read many times would get round the limit on the unpacked size.
  std::set<std::int64_t> seen;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const auto found = parts.find(ids[i]);
    if (found == parts.end() || !seen.insert(archive.find(*found->second)).second) continue;
    LinkReader reader(std::to_string(i + 1), model, budget);
    if (auto failure = reader.read(archive, *found->second)) return failure;
  }
  return {};
}

}  // namespace filldown::formats::xlsx
