// The targets that open a file, recalculate it and save it.

#include <zip.h>

#include <map>

#include "filldown/workbook.hpp"
#include "fuzz/host.hpp"
#include "fuzz/targets.hpp"

namespace filldown::fuzz {
namespace {

using Parts = std::map<std::string, std::string_view>;

void write_package(const std::filesystem::path& path, Parts parts, std::string_view input) {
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

void recalculate_and_save(const std::filesystem::path& path) {
  Expected<Workbook> book = Workbook::open(path, small_limits);
  if (!book) return require(!book.diagnostic().message.empty(), "a refusal has a message");
  static_cast<void>(book->set_value({.row = 1, .column = 1}, "<new> & text"));
  static_cast<void>(book->set_formula({.row = 4, .column = 3}, "=B2&A1"));
  book->recalculate(engine(), {.backend = Backend::cpu}, {}, 1);
  static_cast<void>(book->differences());
  if (book->save(path)) return;

  const Expected<Workbook> saved = Workbook::open(path);
  require(static_cast<bool>(saved), "a file that was saved can be opened");
  require(saved->value({.row = 1, .column = 1}) == book->value({.row = 1, .column = 1}),
          "an edit is saved");
}

}  // namespace

void xlsx(std::string_view input) {
  const Folder folder;
  write_package(
      folder.path() / "book",
      {{"[Content_Types].xml", "<Types/>"},
       {"_rels/.rels", R"(<R><Relationship Type="officeDocument" Target="book"/></R>)"},
       {"book", R"(<workbook><sheets><sheet name="Data" id="1"/></sheets></workbook>)"},
       {"_rels/book.rels", R"(<R><Relationship Id="1" Type="worksheet" Target="sheet"/></R>)"},
       {"sheet", "<worksheet><sheetData/></worksheet>"}},
      input);
  recalculate_and_save(folder.path() / "book");
}

void ods(std::string_view input) {
  const Folder folder;
  if (input.starts_with("@@")) {
    write_package(folder.path() / "book", {{"META-INF/manifest.xml", "<manifest/>"}}, input);
  } else {
    write_file(folder.path() / "book", input);
  }
  recalculate_and_save(folder.path() / "book");
}

}  // namespace filldown::fuzz
