#include "formats/ods/ods.hpp"

#include <mutex>

#include "formats/io/xml_reader.hpp"
#include "formats/io/zip_writer.hpp"
#include "formats/ods/content_reader.hpp"
#include "formats/ods/content_writer.hpp"
#include "formats/optional_parts.hpp"

namespace filldown::formats::ods {
namespace {

constexpr const char* content_part = "content.xml";
constexpr const char* styles_part = "styles.xml";

class Package final : public workbook::SourceFile {
 public:
  explicit Package(ZipReader archive) : archive_(std::move(archive)) {}

  Failure load(workbook::Model& model, Budget& budget) const {
    bool is_encrypted = false;
    if (archive_.contains("META-INF/manifest.xml")) {
      // Old manifests have a document type, and are refused; then the content must speak for
      // itself.
      static_cast<void>(
          for_each_element(archive_, "META-INF/manifest.xml", [&](const XmlElement& element) {
            is_encrypted |= element.name.local == "encryption-data";
          }));
    }
    if (is_encrypted) return unsupported("the file is encrypted; save a copy without a password");
    Styles styles(model.formats());
    const auto read_style = [&](const XmlElement& element) { styles.start_element(element); };
    const Failure styles_failure = archive_.contains(styles_part)
                                       ? for_each_element(archive_, styles_part, read_style)
                                       : Failure();
    const auto content = archive_.stream(content_part);
    if (!content) return content.diagnostic();
    if (auto failure = read_content(**content, content_part, styles, model, budget)) return failure;
    return do_without_styles(styles_failure, model);
  }

  Failure save(const workbook::Model& model, OutputFile& file) const override {
    const std::lock_guard lock(archive_mutex_);
    Packer packer;
    const auto pack = [&](std::string& text) {
      packer.drain(text);
      return Failure();
    };
    const auto rest = write_content([&] { return archive_.stream(content_part); }, model, pack);
    if (!rest) return rest.diagnostic();
    ZipWriter copy(archive_);
    copy.replace(content_part, std::move(packer).finish(*rest));
    return copy.write(file);
  }

 private:
  ZipReader archive_;
  mutable std::mutex archive_mutex_;
};

class FlatFile final : public workbook::SourceFile {
 public:
  explicit FlatFile(InputFile file) : input_(std::move(file)) {}

  Failure load(workbook::Model& model, Budget& budget) const {
    Styles styles(model.formats());
    return read_content(*input_.stream(), "the document", styles, model, budget);
  }

  Failure save(const workbook::Model& model, OutputFile& file) const override {
    const auto flush = [&](std::string& text) {
      constexpr std::size_t enough = std::size_t{1} << 20;
      return text.size() < enough ? Failure() : file.write(std::exchange(text, {}));
    };
    const auto rest = write_content([&] { return input_.stream(); }, model, flush);
    return rest ? file.write(*rest) : rest.diagnostic();
  }

 private:
  InputFile input_;
};

template <class File, class Input>
OpenedFile open_as(Input input, workbook::Model& model, Budget& budget) {
  auto file = std::make_shared<File>(std::move(input));
  if (auto failure = file->load(model, budget)) return *failure;
  return std::shared_ptr<const workbook::SourceFile>(std::move(file));
}

}  // namespace

OpenedFile open(ZipReader archive, workbook::Model& model, Budget& budget) {
  return open_as<Package>(std::move(archive), model, budget);
}

OpenedFile open(InputFile flat_file, workbook::Model& model, Budget& budget) {
  return open_as<FlatFile>(std::move(flat_file), model, budget);
}

}  // namespace filldown::formats::ods
