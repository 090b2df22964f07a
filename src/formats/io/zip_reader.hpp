#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "formats/io/byte_source.hpp"
#include "formats/io/input_file.hpp"

struct zip;
struct zip_error;

namespace filldown::formats {

struct DiscardArchive {
  void operator()(zip* archive) const;
};

/// Tells a damaged archive from a failure of the system. Throws if libzip ran out of memory.
Diagnostic describe(zip_error* error, const std::string& part = {});

/// A zip archive whose parts are unpacked as they are read. For one thread at a time.
class ZipReader {
 public:
  /// The reader does not depend on `file` afterwards.
  static Expected<ZipReader> open(const InputFile& file);

  /// Of all parts together. No stream gives more than its share.
  std::uint64_t unpacked_bytes() const { return unpacked_bytes_; }

  /// A part's index; negative if there is none. Names are compared without regard to ASCII case,
  /// as in an Office package.
  std::int64_t find(const std::string& name) const;
  bool contains(const std::string& name) const { return find(name) >= 0; }
  /// The stream borrows this reader. It fails if the part's size or checksum is not what the
  /// archive says.
  Expected<std::unique_ptr<ByteSource>> stream(const std::string& name) const;

 private:
  friend class ZipWriter;
  explicit ZipReader(zip* archive) : archive_(archive) {}

  std::unique_ptr<zip, DiscardArchive> archive_;
  /// By name in lower case. libzip's own search for that is linear.
  std::map<std::string, std::int64_t> indexes_;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace filldown::formats
