#include "formats/xlsx/workbook_writer.hpp"

#include <algorithm>
#include <span>

#include "formats/io/patching.hpp"
#include "formats/io/text.hpp"
#include "formats/saved_formula.hpp"
#include "formats/xlsx/strings.hpp"

namespace filldown::formats::xlsx {

namespace {

Failure patch_names(const ZipReader& archive, const std::string& part,
                    std::span<const workbook::DefinedName> names, const Resolver& book,
                    std::vector<Patch>& patches) {
  const auto elements = find_elements(archive, part, [&](const XmlElement& element) {
    if (element.depth != 3 || element.name.local != "definedName") return false;
    const std::string spelling = text_attribute(element, "name");
    const std::int64_t sheet =
        parse_integer(element.get("localSheetId")).value_or(workbook::DefinedName::global);
    const auto name = std::ranges::find_if(
        names, [&](const auto& each) { return each.name == spelling && each.sheet == sheet; });
    if (name == names.end()) return false;
    append_escaped(patches.emplace_back().text,
                   saved_formula(name->definition.text, {name->base, Notation::a1, &book}));
    return true;
  });
  if (!elements) return elements.diagnostic();
  for (std::size_t i = 0; i < patches.size(); ++i) patches[i].replaced = (*elements)[i].content();
  return {};
}

Failure ask_to_recalculate(const ZipReader& archive, const std::string& part,
                           std::vector<Patch>& patches) {
  // In the order of the schema.
  constexpr std::string_view up_to_settings[] = {"sheets", "functionGroups", "externalReferences",
                                                 "definedNames", "calcPr"};
  std::string attributes;
  const auto elements = find_elements(archive, part, [&](const XmlElement& element) {
    if (element.depth != 2 || std::ranges::count(up_to_settings, element.name.local) == 0)
      return false;
    attributes.clear();
    for (const auto& [name, value] : element.attributes) {
      if (element.name.local != "calcPr" || name.local == "fullCalcOnLoad") continue;
      append_escaped(attributes.append(" ").append(name.qualified()).append("=\""), value);
      attributes += '"';
    }
    return true;
  });
  if (!elements) return elements.diagnostic();
  const FoundElement& last = elements->back();
  patches.push_back(
      {last.name == "calcPr" ? last.whole() : ByteRange{last.end_tag.end, last.end_tag.end},
       "<" + last.prefix + "calcPr" + attributes + R"( fullCalcOnLoad="1"/>)"});
  return {};
}

}  // namespace

Failure write_workbook(const ZipReader& archive, const std::string& part,
                       const workbook::Model& model, ZipWriter& copy) {
  std::vector<Patch> patches;
  if (const std::vector<workbook::DefinedName> names = model.edited_names(); !names.empty()) {
    if (auto failure = patch_names(archive, part, names, model.resolver(), patches)) return failure;
  }
  if (model.has_unknown_cells()) {
    if (auto failure = ask_to_recalculate(archive, part, patches)) return failure;
  }
  return patches.empty() ? Failure() : patch_part(archive, part, std::move(patches), copy);
}

}  // namespace filldown::formats::xlsx
