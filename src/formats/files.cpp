// The members of `Workbook` that touch files. A file's contents tell its format, not its name.

#include <filesystem>
#include <fstream>
#include <string_view>

#include "formats/budget.hpp"
#include "formats/csv.hpp"
#include "formats/io/input_file.hpp"
#include "formats/io/output_file.hpp"
#include "formats/io/zip_reader.hpp"
#include "formats/ods/ods.hpp"
#include "formats/source_file.hpp"
#include "formats/xlsx/xlsx.hpp"
#include "workbook/contents.hpp"
#include "workbook/precision.hpp"
#include "workbook/state.hpp"

namespace filldown {
namespace formats {
namespace {

using namespace std::string_view_literals;

/// Both .xls files and encrypted .xlsx files are OLE compound files. The latter have a stream named
/// EncryptedPackage, whose directory entry is aligned, and so lies within one block.
Diagnostic describe_compound_file(const InputFile& file) {
  constexpr auto stream_name = "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0"sv;
  const auto source = file.stream();
  std::string block(std::size_t{1} << 16, '\0');
  while (true) {
    const auto size = source->read(block);
    if (!size) return size.diagnostic();
    if (*size == 0) return unsupported("this is an Excel 97-2003 file (.xls); save it as .xlsx");
    if (std::string_view(block.data(), *size).find(stream_name) != std::string_view::npos) {
      return unsupported("the file is encrypted; save a copy without a password");
    }
  }
}

OpenedFile open_package(const InputFile& file, workbook::Model& model, Budget& budget) {
  auto archive = ZipReader::open(file);
  if (!archive) return archive.diagnostic();
  if (auto failure = budget.unpack(archive->unpacked_bytes())) return *failure;
  if (archive->contains("content.xml") || archive->contains("META-INF/manifest.xml")) {
    return ods::open(std::move(*archive), model, budget);
  }
  return xlsx::open(std::move(*archive), model, budget);
}

OpenedFile open_file(Expected<InputFile> file, workbook::Model& model) {
  if (!file) return file.diagnostic();
  if (file->size() == 0) return Diagnostic{.message = "the file is empty"};
  std::string start(8, '\0');
  if (const auto size = file->stream()->read(start); !size) return size.diagnostic();
  Budget budget(model.contents().limits, file->size());
  if (start.starts_with("PK")) return open_package(*file, model, budget);
  if (start.starts_with("\xD0\xCF\x11\xE0")) return describe_compound_file(*file);
  if (start.starts_with('<') || start.starts_with("\xEF\xBB\xBF<") ||
      start.starts_with("\xFF\xFE<")) {
    if (auto failure = budget.unpack(file->size())) return *failure;
    return ods::open(std::move(*file), model, budget);
  }
  return Diagnostic{.message = "this is not a workbook in a format that Filldown reads"};
}

Failure load(Expected<InputFile> file, const std::string& path, Workbook::State& book) {
  auto source = open_file(std::move(file), book.model);
  if (!source) return source.diagnostic();
  workbook::round_constants(book.model.contents());
  book.source = std::move(*source);
  std::error_code ignored;
  book.model.contents().catalog.set_file_path(
      std::filesystem::absolute(path, ignored).lexically_normal().string());
  return {};
}

}  // namespace
}  // namespace formats

Expected<Workbook> Workbook::open(const std::string& path, const Limits& limits) {
  Workbook book({}, limits);
  if (auto failure = formats::load(formats::InputFile::open(path), path, *book.state_))
    return *failure;
  return book;
}

Expected<Workbook> Workbook::open_bytes(std::string_view bytes, const std::string& path,
                                        const Limits& limits) {
  Workbook book({}, limits);
  if (auto failure = formats::load(formats::InputFile::of(bytes), path, *book.state_))
    return *failure;
  return book;
}

std::optional<Diagnostic> Workbook::save(const std::string& path) const {
  if (!state_->source) return formats::unsupported("only an opened file can be saved");
  auto file = formats::OutputFile::create(path);
  if (!file) return file.diagnostic();
  if (auto failure = state_->source->save(state_->model, *file)) return failure;
  return file->commit();
}

std::optional<Diagnostic> Workbook::export_csv(const std::string& path, std::int32_t sheet) const {
  auto file = FileWriter::create(path);
  if (!file) return file.diagnostic();
  if (auto failure = export_csv(*file, sheet)) return failure;
  return file->commit();
}

std::optional<Diagnostic> Workbook::export_csv(FileWriter& file, std::int32_t sheet) const {
  if (sheet < 0 || sheet >= state_->model.sheet_count()) {
    return Diagnostic{.message = "the workbook has no such sheet"};
  }
  if (auto problem = state_->model.contents().catalog.check_has_cells(sheet)) return problem;
  return formats::write_csv(state_->model, sheet, file);
}

void Workbook::append_csv_field(std::string& out, const CellValue& value,
                                std::optional<Cell> cell) const {
  const workbook::Model& model = state_->model;
  formats::append_csv_field(out, value, cell ? model.formats().at(*cell) : CellFormat(),
                            model.dialect().epoch);
}

// It would otherwise be exported with its class.
struct [[gnu::visibility("hidden")]] FileWriter::State {
  /// None if it is written in place.
  std::optional<formats::OutputFile> file;
  std::ofstream own_stream;
  std::ostream* stream = &own_stream;
};

FileWriter::FileWriter() : state_(std::make_unique<State>()) {}
FileWriter::FileWriter(std::ostream& stream) : FileWriter() { state_->stream = &stream; }
FileWriter::FileWriter(FileWriter&&) noexcept = default;
FileWriter& FileWriter::operator=(FileWriter&&) noexcept = default;
FileWriter::~FileWriter() = default;

Expected<FileWriter> FileWriter::create(const std::string& path) {
  FileWriter writer;
  if (std::error_code missing; std::filesystem::is_other(path, missing)) {
    writer.state_->own_stream.open(path);
    if (!writer.state_->own_stream) return formats::system_failure("write the file");
    return writer;
  }
  auto file = formats::OutputFile::create(path);
  if (!file) return file.diagnostic();
  writer.state_->file.emplace(std::move(*file));
  return writer;
}

std::optional<Diagnostic> FileWriter::write(std::string_view bytes) {
  if (state_->file) return state_->file->write(bytes);
  if (*state_->stream << bytes << std::flush) return {};
  return formats::system_failure("write the file");
}

std::optional<Diagnostic> FileWriter::commit() {
  return state_->file ? state_->file->commit() : std::nullopt;
}

std::optional<Diagnostic> write_file(const std::string& path, std::string_view bytes) {
  auto writer = FileWriter::create(path);
  if (!writer) return writer.diagnostic();
  if (auto failure = writer->write(bytes)) return failure;
  return writer->commit();
}

}  // namespace filldown
