#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/io/byte_source.hpp"
#include "formats/io/descriptor.hpp"

namespace filldown::formats {

/// A regular file, held open so that it can still be read after its name was given to another.
class InputFile {
 public:
  static Expected<InputFile> open(const std::string& path);
  /// A file in memory, with a copy of the bytes.
  static Expected<InputFile> of(std::string_view bytes);

  std::uint64_t size() const { return size_; }
  int descriptor() const { return descriptor_.get(); }
  /// Reads from the first byte. The stream borrows this file.
  std::unique_ptr<ByteSource> stream() const;

 private:
  InputFile(Descriptor descriptor, std::uint64_t size)
      : descriptor_(std::move(descriptor)), size_(size) {}

  Descriptor descriptor_;
  std::uint64_t size_;
};

}  // namespace filldown::formats
