#include "formats/io/zip_reader.hpp"

#include <fcntl.h>
#include <zip.h>

#include "formats/io/background.hpp"
#include "formats/io/failure.hpp"

namespace filldown::formats {
namespace {

class PartStream final : public ByteSource {
 public:
  PartStream(zip_file_t* file, std::string name, std::uint64_t size)
      : file_(file, zip_fclose), name_(std::move(name)), left_(size) {}

  Expected<std::size_t> read(std::span<char> buffer) override {
    const zip_int64_t count = zip_fread(file_.get(), buffer.data(), buffer.size());
    if (count < 0) return damaged(name_ + ": " + zip_file_strerror(file_.get()));
    const auto size = static_cast<std::size_t>(count);
    // libzip compares the sizes only at the end of the part, which a zip bomb never reaches.
    if (size > left_) return damaged(name_ + " is longer than the archive says");
    left_ -= size;
    return size;
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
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

Diagnostic open_failure(int code) {
  if (code == ZIP_ER_NOZIP) return damaged("its zip directory is missing, as in a truncated file");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  Diagnostic diagnostic = damaged(zip_error_strerror(&error));
  zip_error_fini(&error);
  return diagnostic;
}

}  // namespace

void DiscardArchive::operator()(zip* archive) const { zip_discard(archive); }

Expected<ZipReader> ZipReader::open(const InputFile& file, std::uint64_t max_unpacked_bytes) {
  Descriptor copy(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
  if (!copy) return system_failure("open the file");
  int code = 0;
  ZipReader reader(zip_fdopen(copy.get(), 0, &code));
  zip* archive = reader.archive_.get();
  if (archive == nullptr) return open_failure(code);
  copy.release();  // A successful zip_fdopen closes it.

  std::uint64_t left = max_unpacked_bytes;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t part;
    if (zip_stat_index(archive, static_cast<zip_uint64_t>(index), 0, &part) != 0) {
      return damaged(zip_strerror(archive));
    }
    if (part.encryption_method != ZIP_EM_NONE) {
      return unsupported("the file is encrypted; save a copy without a password");
    }
    if (part.size > left) {
      return past_limit("the file unpacks to more than the limit of " +
                        std::to_string(max_unpacked_bytes) + " bytes");
    }
    left -= part.size;
  }
  return reader;
}

std::int64_t ZipReader::find(const std::string& name) const {
  // Only the exact search is hashed.
  const zip_int64_t index = zip_name_locate(archive_.get(), name.c_str(), 0);
  return index >= 0 ? index : zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_NOCASE);
}

Expected<std::unique_ptr<ByteSource>> ZipReader::stream(const std::string& name) const {
  const std::int64_t found = find(name);
  if (found < 0) return damaged(name + " is missing");
  const auto index = static_cast<zip_uint64_t>(found);
  zip_stat_t part;
  zip_file_t* file = zip_stat_index(archive_.get(), index, 0, &part) == 0
                         ? zip_fopen_index(archive_.get(), index, 0)
                         : nullptr;
  if (file == nullptr) return damaged(name + ": " + zip_strerror(archive_.get()));
  std::unique_ptr<ByteSource> source = std::make_unique<PartStream>(file, name, part.size);
  if (part.size > ReadAhead::block_bytes) source = std::make_unique<ReadAhead>(std::move(source));
  return source;
}

}  // namespace filldown::formats
