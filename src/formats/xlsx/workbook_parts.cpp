#include "formats/xlsx/workbook_parts.hpp"

#include <algorithm>

#include "formats/io/text.hpp"
#include "formats/io/xml_reader.hpp"
#include "formats/xlsx/addresses.hpp"
#include "formats/xlsx/strings.hpp"

namespace filldown::formats::xlsx {
namespace {

std::int32_t bounded_attribute(const XmlElement& element, std::string_view name,
                               std::int64_t absent, std::int64_t most) {
  const std::int64_t number = parse_integer(element.get(name)).value_or(absent);
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(number, 0, most));
}

class WorkbookReader final : public XmlReader {
 public:
  WorkbookReader(workbook::Model& model, Budget& budget, PartIds& ids)
      : model_(model), budget_(budget), ids_(ids) {}

 private:
  void start_element(const XmlElement& element) override {
    const std::string_view name = element.name.local;
    if (depth() == 1 && name != "workbook") {
      fail(unsupported("this Office file is not a workbook"));
    } else if (depth() == 2 && name == "workbookPr" && element.flag("date1904")) {
      model_.set_dialect({.epoch = Dialect::Epoch::from_1904_01_01});
    } else if (depth() == 2 && name == "calcPr" && !std::exchange(has_settings_, true)) {
      read_iteration(element);
      if (element.flag("fullCalcOnLoad")) model_.distrust_saved_errors();
      if (!element.flag("fullPrecision", true)) model_.set_precision_as_displayed();
    } else if (depth() == 3 && name == "sheet") {
      if (!check(budget_.add_sheet())) return;
      model_.add_sheet(text_attribute(element, "name"));
      ids_.sheets.emplace_back(element.get("id"));
    } else if (name == "externalReference") {
      ids_.links.emplace_back(element.get("id"));
    } else if (depth() == 3 && name == "definedName") {
      name_ = {.name = text_attribute(element, "name")};
      owner_ = parse_integer(element.get("localSheetId"));
      capture_text(&name_.definition.text);
    }
  }

  void end_element(const XmlName& name) override {
    if (depth() != 3 || name.local != "definedName") return;
    capture_text(nullptr);
    if (owner_) {
      // No formula can see a name whose sheet has gone.
      if (*owner_ < 0 || *owner_ >= model_.sheet_count()) return;
      name_.sheet = name_.base.sheet = static_cast<std::int32_t>(*owner_);
    }
    unescape(name_.definition.text);
    model_.add_name(name_);
  }

  void read_iteration(const XmlElement& element) {
    const workbook::Iteration usual;
    model_.set_iteration(
        {.enabled = element.flag("iterate"),
         .max_steps = bounded_attribute(element, "iterateCount", usual.max_steps,
                                        workbook::Iteration::most_steps),
         .max_change = parse_number(element.get("iterateDelta")).value_or(usual.max_change)});
  }

  workbook::Model& model_;
  Budget& budget_;
  PartIds& ids_;
  workbook::DefinedName name_;
  std::optional<std::int64_t> owner_;
  bool has_settings_ = false;
};

class ApplicationReader final : public XmlReader {
 public:
  std::string name;

 private:
  void start_element(const XmlElement& element) override {
    capture_text(depth() == 2 && element.name.local == "Application" ? &name : nullptr);
  }
};

}  // namespace

Dialect::CodePage read_code_page(const ZipReader& archive, const std::string& part) {
  ApplicationReader application;
  const bool is_from_mac =
      !application.read(archive, part) && application.name.starts_with("Microsoft Macintosh Excel");
  return is_from_mac ? Dialect::CodePage::mac_roman : Dialect::CodePage::windows_1252;
}

Expected<PartIds> read_workbook(const ZipReader& archive, const std::string& part,
                                workbook::Model& model, Budget& budget) {
  PartIds ids;
  if (auto failure = WorkbookReader(model, budget, ids).read(archive, part)) return *failure;
  if (ids.sheets.empty()) return damaged("the workbook has no sheets");
  return ids;
}

Expected<std::optional<Area>> read_table(const ZipReader& archive, const std::string& part,
                                         std::int32_t sheet, workbook::Model& model,
                                         Budget& budget) {
  std::string name;
  Table table;
  bool is_filtered = false;
  const auto failure = for_each_element(archive, part, [&](const XmlElement& element) {
    if (element.depth == 1) {
      name = text_attribute(element, element.find("displayName") ? "displayName" : "name");
      table.area = parse_area(element.get("ref"), sheet).value_or(Area{});
      table.header_rows = bounded_attribute(element, "headerRowCount", 1, table.area.rows);
      table.totals_rows =
          bounded_attribute(element, "totalsRowCount", 0, table.area.rows - table.header_rows);
    } else if (element.name.local == "tableColumn") {
      table.columns.push_back(text_attribute(element, "name"));
    } else if (element.name.local == "filterColumn") {
      is_filtered = true;
    }
  });
  if (failure) return *failure;
  if (table.area.rows == 0) return damaged("the table in " + part + " has no valid range");
  if (auto refusal = budget.add_bytes(table.area.columns * std::int64_t{sizeof(std::string)})) {
    return *refusal;
  }
  table.columns.resize(static_cast<std::size_t>(table.area.columns));
  const auto filtered = is_filtered ? std::optional(table.area) : std::nullopt;
  model.add_table(std::move(name), std::move(table));
  return filtered;
}

}  // namespace filldown::formats::xlsx
