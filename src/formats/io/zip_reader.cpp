#include "formats/io/zip_reader.hpp"

#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>
#include <new>

#include "formats/io/failure.hpp"
#include "formats/io/text.hpp"

namespace filldown::formats {
namespace {

using OpenPart = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

/// What libzip gives of a part.
class PartStream final : public ByteSource {
 public:
  PartStream(OpenPart file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  Expected<std::size_t> read(std::span<char> buffer) override {
    const zip_int64_t count = zip_fread(file_.get(), buffer.data(), buffer.size());
    if (count < 0) return describe(zip_file_get_error(file_.get()), name_);
    return static_cast<std::size_t>(count);
  }

 private:
  OpenPart file_;
  std::string name_;
};

/// Inflates with ISA-L, which takes a third of the time of libzip's zlib.
class Inflater final : public ByteSource {
 public:
  Inflater(std::unique_ptr<ByteSource> packed, std::string name, std::uint32_t checksum)
      : packed_(std::move(packed)), name_(std::move(name)), checksum_(checksum) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR;
  }

  Expected<std::size_t> read(std::span<char> buffer) override {
    const auto room = static_cast<std::uint32_t>(std::min(buffer.size(), std::size_t{1} << 30));
    state_.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
    state_.avail_out = room;
    while (state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH) {
      bool has_input = state_.avail_in > 0;
      if (!has_input) {
        const auto size = packed_->read(block_);
        if (!size) return size;
        state_.next_in = reinterpret_cast<std::uint8_t*>(block_.data());
        state_.avail_in = static_cast<std::uint32_t>(*size);
        has_input = *size > 0;
      }
      const bool is_valid = isal_inflate(&state_) == ISAL_DECOMP_OK;
      const bool is_finished = state_.block_state == ISAL_BLOCK_FINISH;
      if (!is_valid || (!has_input && !is_finished && state_.avail_out > 0)) {
        return damaged(name_ + " cannot be unpacked");
      }
      if (is_finished && state_.crc != checksum_) return damaged(name_ + " fails its checksum");
    }
    return std::size_t{room - state_.avail_out};
  }

 private:
  std::unique_ptr<ByteSource> packed_;
  std::string name_;
  std::uint32_t checksum_;
  inflate_state state_;
  std::array<char, 1 << 15> block_;
};

/// Holds a part to its size as it is read, since a zip bomb never reaches its end.
class SizedStream final : public ByteSource {
 public:
  SizedStream(std::unique_ptr<ByteSource> source, std::string name, std::uint64_t size)
      : source_(std::move(source)), name_(std::move(name)), left_(size) {}

  Expected<std::size_t> read(std::span<char> buffer) override {
    const auto size = source_->read(buffer);
    if (!size) return size;
    if (*size > left_) return damaged(name_ + " is longer than the archive says");
    if (*size == 0 && left_ > 0) return damaged(name_ + " is shorter than the archive says");
    left_ -= *size;
    return size;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::uint64_t left_;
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
  if (zip_stat_index(archive_.get(), index, 0, &part) != 0) {
    return describe(zip_get_error(archive_.get()), name);
  }
  const bool is_deflated = part.comp_method == ZIP_CM_DEFLATE && part.comp_size > 0;
  OpenPart file(zip_fopen_index(archive_.get(), index, is_deflated ? ZIP_FL_COMPRESSED : 0),
                zip_fclose);
  if (!file) return describe(zip_get_error(archive_.get()), name);
  std::unique_ptr<ByteSource> source = std::make_unique<PartStream>(std::move(file), name);
  if (is_deflated) source = std::make_unique<Inflater>(std::move(source), name, part.crc);
  source = std::make_unique<SizedStream>(std::move(source), name, part.size);
  return source;
}

}  // namespace filldown::formats
