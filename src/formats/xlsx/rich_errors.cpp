#include "formats/xlsx/rich_errors.hpp"

#include <string>

#include "formats/io/text.hpp"
#include "formats/io/xml_reader.hpp"

namespace filldown::formats::xlsx {
namespace {

using Numbers = std::map<std::int64_t, std::int64_t>;

std::int64_t number_in(std::string_view text) { return parse_integer(text).value_or(-1); }

/// For each structure that describes an error, which of its keys is the error's type.
Expected<Numbers> read_structures(const ZipReader& archive, const std::string& part) {
  Numbers type_keys;
  std::int64_t structure = -1;
  std::int64_t key = 0;
  const auto failure = for_each_element(archive, part, [&](const XmlElement& element) {
    if (element.depth == 2) {
      ++structure;
      key = 0;
    } else if (element.name.local == "k") {
      if (element.get("n") == "errorType") type_keys[structure] = key;
      ++key;
    }
  });
  if (failure) return *failure;
  return type_keys;
}

/// Finds the errors among the rich values, by their place in the part.
class ValueReader final : public XmlReader {
 public:
  ValueReader(const Numbers& type_keys, RichErrors& errors)
      : type_keys_(type_keys), errors_(errors) {}

 private:
  void start_element(const XmlElement& element) override {
    if (depth() == 2) {
      ++index_;
      const auto key = type_keys_.find(number_in(element.get("s")));
      keys_ahead_ = key != type_keys_.end() ? key->second : -1;
    } else if (element.name.local == "v" && keys_ahead_-- == 0) {
      capture_text(&type_);
    }
  }

  void end_element(const XmlName& /*name*/) override {
    capture_text(nullptr);
    // The type is one less than what ERROR.TYPE gives.
    if (const std::int64_t type = number_in(type_);
        type >= 0 && type < static_cast<int>(Error::calc)) {
      errors_[index_] = static_cast<Error>(type + 1);
    }
    type_.clear();
  }

  const Numbers& type_keys_;
  RichErrors& errors_;
  std::int64_t index_ = -1;
  std::int64_t keys_ahead_ = -1;
  std::string type_;
};

/// `vm` counts the blocks of <valueMetadata> from 1. Each names an <rvb>, which names a rich value.
Expected<RichErrors> by_mark(const ZipReader& archive, const std::string& part,
                             const RichErrors& by_index) {
  RichErrors marked;
  std::vector<std::int64_t> indexes;
  std::int64_t block = 0;
  bool in_value_metadata = false;
  const auto failure = for_each_element(archive, part, [&](const XmlElement& element) {
    const std::string_view name = element.name.local;
    if (element.depth == 2) in_value_metadata = name == "valueMetadata";
    if (name == "rvb") indexes.push_back(number_in(element.get("i")));
    if (!in_value_metadata) return;
    if (name == "bk") ++block;
    const std::int64_t record = name == "rc" ? number_in(element.get("v")) : -1;
    if (record < 0 || record >= std::ssize(indexes)) return;
    const auto error = by_index.find(indexes[static_cast<std::size_t>(record)]);
    if (error != by_index.end()) marked[block] = error->second;
  });
  if (failure) return *failure;
  return marked;
}

}  // namespace

Expected<RichErrors> read_rich_errors(const ZipReader& archive,
                                      const std::vector<Relationship>& relationships) {
  const std::string structures = find_part(archive, relationships, "rdRichValueStructure");
  const std::string values = find_part(archive, relationships, "rdRichValue");
  const std::string metadata = find_part(archive, relationships, "sheetMetadata");
  if (structures.empty() || values.empty() || metadata.empty()) return RichErrors{};
  const auto type_keys = read_structures(archive, structures);
  if (!type_keys) return type_keys.diagnostic();
  RichErrors by_index;
  if (auto failure = ValueReader(*type_keys, by_index).read(archive, values)) return *failure;
  return by_mark(archive, metadata, by_index);
}

}  // namespace filldown::formats::xlsx
