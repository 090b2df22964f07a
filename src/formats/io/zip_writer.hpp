#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "formats/io/failure.hpp"
#include "formats/io/output_file.hpp"
#include "formats/io/zip_reader.hpp"

namespace filldown::formats {

/// Writes a copy of an archive in which some parts differ. The others keep their order and their
/// packed bytes.
class ZipWriter {
 public:
  /// `original` is borrowed.
  explicit ZipWriter(const ZipReader& original) : original_(original) {}

  /// Packs `content` at once, so that only one part need be held unpacked. The original must have
  /// a part of this name.
  void replace(const std::string& name, std::string_view content);
  void remove(const std::string& name);
  /// Does not commit the file.
  [[nodiscard]] Failure write(OutputFile& file);

  /// A part that is already deflated: libzip 1.7 would use zlib's slowest level.
  struct PackedPart {
    std::unique_ptr<char[]> bytes;
    std::size_t size = 0;
    std::uint64_t unpacked_size = 0;
    std::uint32_t checksum = 0;
    std::size_t read_position = 0;
  };

 private:
  const ZipReader& original_;
  // By index in the original.
  std::map<std::int64_t, PackedPart> replaced_;
  std::set<std::int64_t> removed_;
};

}  // namespace filldown::formats
