#include "formats/io/zip_reader.hpp"

#include <fcntl.h>
#include <zip.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <new>

#include "formats/io/background.hpp"
#include "formats/io/failure.hpp"
#include "formats/io/text.hpp"

namespace filldown::formats {
namespace {

using OpenPart = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

class PartStream final : public ByteSource {
 public:
  PartStream(OpenPart file, std::string name, std::uint64_t size)
      : file_(std::move(file)), name_(std::move(name)), left_(size) {}

  Expected<std::size_t> read(std::span<char> buffer) override {
    const zip_int64_t count = zip_fread(file_.get(), buffer.data(), buffer.size());
    if (count < 0) return describe(zip_file_get_error(file_.get()), name_);
    const auto size = static_cast<std::size_t>(count);
    // libzip compares the sizes only at the end of the part, which a zip bomb never reaches.
    if (size > left_) return damaged(name_ + " is longer than the archive says");
    left_ -= size;
    return size;
  }

 private:
  OpenPart file_;
  std::string name_;
  std::uint64_t left_;
};

/// Unpacks a long part on another thread, a block ahead of its reader.
class ReadAhead final : public ByteSource {
 public:
  static constexpr std::size_t block_bytes = std::size_t{1} << 20;

  explicit ReadAhead(std::unique_ptr<ByteSource> source) : source_(std::move(source)) { fetch(); }

  Expected<std::size_t> read(std::span<char> buffer) override {
    if (unread_.empty()) {
      fetching_.wait();
      if (!fetched_ || *fetched_ == 0) return fetched_;
      block_.swap(next_block_);
      unread_ = {block_.data(), *fetched_};
      fetch();
    }
    const std::size_t count = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  void fetch() {
    next_block_.resize(block_bytes);
    fetching_.start([this] { fetched_ = source_->read(next_block_); });
  }

  std::unique_ptr<ByteSource> source_;
  std::string block_;
  std::string_view unread_;
  std::string next_block_;
  Expected<std::size_t> fetched_ = 0;
  Background fetching_;
};

struct ZipError : zip_error_t {
  ZipError() { zip_error_init(this); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(this); }
};

/// zip_fdopen would make a descriptor of its own, which the host's child processes would inherit.
Expected<zip*> open_archive(const InputFile& file) {
  Descriptor copy(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
  std::FILE* const stream = copy ? ::fdopen(copy.get(), "rb") : nullptr;
  if (stream == nullptr) return system_failure("open the file");
  copy.release();
  // Each step owns what the step before made, if it succeeds.
  ZipError error;
  zip_source_t* const source = zip_source_filep_create(stream, 0, -1, &error);
  if (source == nullptr) {
    std::fclose(stream);
    return describe(&error);
  }
  if (zip* const archive = zip_open_from_source(source, ZIP_RDONLY, &error)) return archive;
  zip_source_free(source);
  return describe(&error);
}

}  // namespace

void DiscardArchive::operator()(zip* archive) const { zip_discard(archive); }

Diagnostic describe(zip_error* error, const std::string& part) {
  const int code = zip_error_code_zip(error);
  if (code == ZIP_ER_MEMORY) throw std::bad_alloc();
  if (code == ZIP_ER_NOZIP) return damaged("its zip directory is missing, as in a truncated file");
  const std::string detail = (part.empty() ? "" : part + ": ") + zip_error_strerror(error);
  if (code == ZIP_ER_COMPNOTSUPP) return unsupported(detail);
  if (code == ZIP_ER_READ) return {Diagnostic::Cause::system, "cannot read the file: " + detail};
  return damaged(detail);
}

Expected<ZipReader> ZipReader::open(const InputFile& file) {
  const Expected<zip*> archive = open_archive(file);
  if (!archive) return archive.diagnostic();
  ZipReader reader(*archive);
  for (zip_int64_t index = 0; index < zip_get_num_entries(*archive, 0); ++index) {
    zip_stat_t part;
    if (zip_stat_index(*archive, static_cast<zip_uint64_t>(index), 0, &part) != 0) {
      return describe(zip_get_error(*archive));
    }
    if (part.encryption_method != ZIP_EM_NONE) {
      return unsupported("the file is encrypted; save a copy without a password");
    }
    // Programs would disagree on which of the two counts.
    if (!reader.indexes_.emplace(lower_case(part.name), index).second) {
      return damaged(std::string("it has two parts named ") + part.name);
    }
    reader.unpacked_bytes_ += std::min<std::uint64_t>(
        part.size, std::numeric_limits<std::uint64_t>::max() - reader.unpacked_bytes_);
  }
  return reader;
}

std::int64_t ZipReader::find(const std::string& name) const {
  const auto found = indexes_.find(lower_case(name));
  return found == indexes_.end() ? -1 : found->second;
}

Expected<std::unique_ptr<ByteSource>> ZipReader::stream(const std::string& name) const {
  const std::int64_t found = find(name);
  if (found < 0) return damaged(name + " is missing");
  const auto index = static_cast<zip_uint64_t>(found);
  zip_stat_t part;
  OpenPart file(zip_stat_index(archive_.get(), index, 0, &part) == 0
                    ? zip_fopen_index(archive_.get(), index, 0)
                    : nullptr,
                zip_fclose);
  if (!file) return describe(zip_get_error(archive_.get()), name);
  std::unique_ptr<ByteSource> source =
      std::make_unique<PartStream>(std::move(file), name, part.size);
  if (part.size > ReadAhead::block_bytes) source = std::make_unique<ReadAhead>(std::move(source));
  return source;
}

}  // namespace filldown::formats
