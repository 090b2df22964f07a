#include "formats/xlsx/pivot_parts.hpp"

#include "formats/io/xml_reader.hpp"
#include "formats/xlsx/addresses.hpp"
#include "formats/xlsx/package.hpp"
#include "formats/xlsx/strings.hpp"
#include "workbook/geometry.hpp"

namespace filldown::formats::xlsx {

Failure PivotReader::read(const std::string& part, std::int32_t sheet, Budget& budget) {
  if (!archive_.contains(part) || !tables_.insert(archive_.find(part)).second) return {};
  workbook::PivotTable pivot{"", {.sheet = sheet}};
  const auto read_table = [&](const XmlElement& element) {
    if (element.depth == 1) pivot.name = text_attribute(element, "name");
    if (element.name.local != "location") return;
    pivot.area = parse_area(element.get("ref"), sheet).value_or(pivot.area);
  };
  if (auto failure = for_each_element(archive_, part, read_table)) return failure;
  const auto relationships = read_relationships(archive_, part);
  if (!relationships) return relationships.diagnostic();
  const std::string cache = find_part(archive_, *relationships, "pivotCacheDefinition");
  if (cache.empty()) return {};
  auto sources = sources_of(cache);
  if (!sources) return sources.diagnostic();
  pivot.sources = std::move(*sources);
  for (const workbook::FormulaText& source : pivot.sources) {
    const auto bytes = static_cast<std::int64_t>(sizeof source + source.text.size());
    if (auto failure = budget.add_bytes(bytes)) return failure;
  }
  model_.add_pivot_table(std::move(pivot));
  return {};
}

Expected<PivotReader::Sources> PivotReader::sources_of(const std::string& cache_part) {
  const auto [cache, is_new] = caches_.try_emplace(archive_.find(cache_part));
  Sources& sources = cache->second;
  if (!is_new) return sources;
  const auto failure = for_each_element(archive_, cache_part, [&](const XmlElement& element) {
    const std::string_view name = element.name.local;
    // One with a relationship lies in another file.
    if ((name != "worksheetSource" && name != "rangeSet") || element.find("id")) return;
    const std::string sheet = text_attribute(element, "sheet");
    const std::string cells = text_attribute(element, element.find("name") ? "name" : "ref");
    sources.push_back({sheet.empty() ? cells : workbook::quote_sheet(sheet) + '!' + cells});
  });
  if (failure) return *failure;
  return sources;
}

}  // namespace filldown::formats::xlsx
