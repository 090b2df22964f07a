#include "fuzz/host.hpp"

#include <zip.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>

#include "fuzz/targets.hpp"

namespace filldown::fuzz {

Engine& engine() {
  static Engine shared({.threads = 1, .cache_dir = ""});
  return shared;
}

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "filldown-XXXXXX";
  require(mkdtemp(name.data()) != nullptr, "a temporary folder can be made");
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

void write_workbook(const std::filesystem::path& path, std::string_view input) {
  if (!input.starts_with("@@")) return write_file(path, input);
  std::map<std::string, std::string_view> parts = {
      {"[Content_Types].xml", "<Types/>"},
      {"_rels/.rels", R"(<R><Relationship Type="officeDocument" Target="book"/></R>)"},
      {"book", R"(<workbook><sheets><sheet name="Data" id="1"/></sheets></workbook>)"},
      {"_rels/book.rels", R"(<R><Relationship Id="1" Type="worksheet" Target="sheet"/></R>)"},
      {"sheet", "<worksheet><sheetData/></worksheet>"}};
  while (input.starts_with("@@")) {
    const std::string name(take_line(input).substr(2));
    const std::string_view content = parts[name] = input.substr(0, input.find("@@"));
    input.remove_prefix(content.size());
  }
  zip_t* const archive = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  require(archive != nullptr, "an archive can be made");
  for (const auto& [name, content] : parts) {
    zip_source_t* const source = zip_source_buffer(archive, content.data(), content.size(), 0);
    const zip_int64_t index = zip_file_add(archive, name.c_str(), source, 0);
    if (index < 0) {
      zip_source_free(source);
    } else {
      zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
    }
  }
  require(zip_close(archive) == 0, "an archive can be written");
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace filldown::fuzz
