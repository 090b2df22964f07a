#include "formats/xlsx/xlsx.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "formats/optional_parts.hpp"
#include "formats/xlsx/dynamic_marks.hpp"
#include "formats/xlsx/external_links.hpp"
#include "formats/xlsx/package.hpp"
#include "formats/xlsx/pivot_parts.hpp"
#include "formats/xlsx/sheet_reader.hpp"
#include "formats/xlsx/sheet_writer.hpp"
#include "formats/xlsx/strings.hpp"
#include "formats/xlsx/styles.hpp"
#include "formats/xlsx/workbook_parts.hpp"
#include "formats/xlsx/workbook_writer.hpp"
#include "workbook/contents.hpp"

namespace filldown::formats::xlsx {
namespace {

bool has_entered_spill(const workbook::Model& model) {
  return std::ranges::any_of(model.contents().edited, [&](Cell cell) {
    const auto array = model.array(cell);
    return array && array->kind == workbook::ArrayKind::dynamic;
  });
}

class XlsxFile final : public workbook::SourceFile {
 public:
  explicit XlsxFile(ZipReader archive) : archive_(std::move(archive)) {}

  Failure load(workbook::Model& model, Budget& budget) {
    const auto package = read_relationships(archive_, "");
    if (!package) return package.diagnostic();
    workbook_part_ = find_part(archive_, *package, "officeDocument");
    if (workbook_part_.empty()) return Diagnostic{.message = "this zip file holds no workbook"};
    if (workbook_part_.ends_with(".bin")) {
      return unsupported("this is a binary workbook (.xlsb); save it as .xlsx");
    }
    const auto ids = read_workbook(archive_, workbook_part_, model, budget);
    if (!ids) return ids.diagnostic();
    if (const auto part = find_part(archive_, *package, "extended-properties"); !part.empty()) {
      Dialect dialect = model.dialect();
      dialect.code_page = read_code_page(archive_, part);
      model.set_dialect(dialect);
    }
    const auto relationships = read_relationships(archive_, workbook_part_);
    if (!relationships) return relationships.diagnostic();
    const auto shared = read_shared_parts(*relationships, model);
    if (!shared) return shared.diagnostic();
    if (!shared->dynamic_marks.empty()) dynamic_mark_ = *shared->dynamic_marks.begin();
    metadata_part_ = find_part(archive_, *relationships, "sheetMetadata");
    calculation_chain_ = find_part(archive_, *relationships, "calcChain");
    if (auto failure = read_external_links(archive_, ids->links, *relationships, model, budget)) {
      return failure;
    }
    return load_sheets(ids->sheets, *relationships, *shared, model, budget);
  }

  Failure save(const workbook::Model& model, OutputFile& file) const override {
    if (model.sheet_count() != std::ssize(sheets_)) {
      return unsupported("a sheet that was added cannot be saved");
    }
    const std::lock_guard lock(archive_mutex_);
    ZipWriter copy(archive_);
    if (auto failure = write_workbook(archive_, workbook_part_, model, copy)) return failure;
    DynamicMark dynamic{dynamic_mark_};
    if (!dynamic_mark_ && has_entered_spill(model)) {
      auto added = add_dynamic_mark(archive_, workbook_part_, metadata_part_, copy);
      if (!added) return added.diagnostic();
      dynamic = std::move(*added);
    }
    bool formulas_changed = false;
    for (std::int32_t sheet = 0; sheet < model.sheet_count(); ++sheet) {
      auto written = rewrite_sheet(model, sheet, dynamic.mark);
      if (!written) return written.diagnostic();
      if (written->part.pieces.empty()) continue;
      copy.replace(sheets_[static_cast<std::size_t>(sheet)].part, std::move(written->part));
      formulas_changed |= written->formulas_changed;
    }
    // Excel calls a file damaged if its chain lists a cell with no formula, and rebuilds a missing
    // chain silently.
    const std::string removed = formulas_changed ? calculation_chain_ : "";
    if (auto failure = change_parts(archive_, workbook_part_, removed, dynamic.part, copy)) {
      return failure;
    }
    return copy.write(file);
  }

 private:
  Expected<SharedParts> read_shared_parts(const std::vector<Relationship>& relationships,
                                          workbook::Model& model) const {
    SharedParts shared;
    if (const auto part = find_part(archive_, relationships, "sharedStrings"); !part.empty()) {
      auto strings = read_shared_strings(archive_, part, model);
      if (!strings) return strings.diagnostic();
      shared.strings = std::move(*strings);
    }
    if (const auto part = find_part(archive_, relationships, "sheetMetadata"); !part.empty()) {
      auto marks = read_dynamic_marks(archive_, part);
      if (!marks) return marks.diagnostic();
      shared.dynamic_marks = std::move(*marks);
    }
    if (const auto part = find_part(archive_, relationships, "styles"); !part.empty()) {
      auto formats = read_styles(archive_, part, model.formats());
      if (formats) {
        shared.formats = std::move(*formats);
      } else if (auto failure = do_without_styles(formats.diagnostic(), model)) {
        return *failure;
      }
    }
    auto errors = read_rich_errors(archive_, relationships);
    if (!errors) return errors.diagnostic();
    shared.rich_errors = std::move(*errors);
    return shared;
  }

  Failure load_sheets(const std::vector<std::string>& ids,
                      const std::vector<Relationship>& relationships, const SharedParts& shared,
                      workbook::Model& model, Budget& budget) {
    std::map<std::string_view, const Relationship*> by_id;
    for (const Relationship& relationship : relationships) by_id[relationship.id] = &relationship;
    sheets_.resize(ids.size());
    PivotReader pivots(archive_, model);
    for (std::size_t index = 0; index < ids.size(); ++index) {
      const auto sheet = static_cast<std::int32_t>(index);
      // Old macro modules are listed as sheets with no id.
      if (ids[index].empty()) continue;
      const auto found = by_id.find(ids[index]);
      if (found == by_id.end()) return damaged("sheet " + model.sheet_name(sheet) + " is missing");
      if (found->second->kind != "worksheet") {
        model.contents().catalog.set_has_no_cells(sheet);
        continue;
      }
      const std::string& part = found->second->part;
      if (auto failure = claim(part)) return failure;
      auto filters = load_tables(part, sheet, pivots, model, budget);
      if (!filters) return filters.diagnostic();
      auto layout = read_sheet(archive_, part, sheet, shared, std::move(*filters), model, budget);
      if (!layout) return layout.diagnostic();
      sheets_[index] = std::move(*layout);
    }
    return {};
  }

  /// Returns the areas of the tables that are filtered.
  Expected<std::vector<Area>> load_tables(const std::string& sheet_part, std::int32_t sheet,
                                          PivotReader& pivots, workbook::Model& model,
                                          Budget& budget) {
    const auto relationships = read_relationships(archive_, sheet_part);
    if (!relationships) return relationships.diagnostic();
    std::vector<Area> filters;
    for (const Relationship& relationship : *relationships) {
      if (relationship.kind == "pivotTable") {
        const Failure unread = pivots.read(relationship.part, sheet, budget);
        if (auto failure = do_without(unread, "a pivot table's source is unknown", model))
          return *failure;
      }
      if (relationship.kind != "table") continue;
      if (auto failure = claim(relationship.part)) return *failure;
      const auto filter = read_table(archive_, relationship.part, sheet, model, budget);
      if (!filter) return filter.diagnostic();
      if (*filter) filters.push_back(**filter);
    }
    return filters;
  }

  /// A part that was read many times would get round the limit on the unpacked size.
  Failure claim(const std::string& part) {
    const std::int64_t index = archive_.find(part);
    if (index < 0 || claimed_.insert(index).second) return {};
    return damaged(part + " is used twice");
  }

  /// Its part is empty if nothing on the sheet has changed.
  Expected<WrittenSheet> rewrite_sheet(const workbook::Model& model, std::int32_t sheet,
                                       std::optional<std::int64_t> dynamic_mark) const {
    const std::vector<Cell> changed = model.changed_cells(sheet);
    if (changed.empty()) return WrittenSheet{};
    const SheetLayout& layout = sheets_[static_cast<std::size_t>(sheet)];
    if (!layout.data) return unsupported("sheet " + model.sheet_name(sheet) + " cannot hold cells");
    if (!layout.is_utf8)
      return unsupported(layout.part + " is not in UTF-8, and cannot be changed");
    const auto source = archive_.stream(layout.part);
    if (!source) return source.diagnostic();
    return write_sheet(**source, layout, model, changed, dynamic_mark);
  }

  ZipReader archive_;
  mutable std::mutex archive_mutex_;
  std::string workbook_part_;
  std::string calculation_chain_;
  std::string metadata_part_;
  std::optional<std::int64_t> dynamic_mark_;
  std::vector<SheetLayout> sheets_;
  std::set<std::int64_t> claimed_;
};

}  // namespace

OpenedFile open(ZipReader archive, workbook::Model& model, Budget& budget) {
  auto file = std::make_shared<XlsxFile>(std::move(archive));
  if (auto failure = file->load(model, budget)) return *failure;
  return std::shared_ptr<const workbook::SourceFile>(std::move(file));
}

}  // namespace filldown::formats::xlsx
