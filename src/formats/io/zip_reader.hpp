#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "formats/io/byte_source.hpp"
#include "formats/io/input_file.hpp"

struct zip;

namespace filldown::formats {

struct DiscardArchive {
  void operator()(zip* archive) const;
};

/// A zip archive whose parts are unpacked as they are read. For one thread at a time.
class ZipReader {
 public:
  /// Refuses an archive whose parts together unpack to more than `max_unpacked_bytes`. The reader
  /// does not depend on `file` afterwards.
  static Expected<ZipReader> open(const InputFile& file, std::uint64_t max_unpacked_bytes);

  /// A part's index; negative if there is none. Names are compared without regard to ASCII case,
  /// as in an Office package.
  std::int64_t find(const std::string& name) const;
  bool contains(const std::string& name) const { return find(name) >= 0; }
  /// The stream borrows this reader, which must not be used until the stream has gone. It fails if
  /// the part is longer than the archive says.
  Expected<std::unique_ptr<ByteSource>> stream(const std::string& name) const;

 private:
  friend class ZipWriter;
  explicit ZipReader(zip* archive) : archive_(archive) {}

  std::unique_ptr<zip, DiscardArchive> archive_;
};

}  // namespace filldown::formats
