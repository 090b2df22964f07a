#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace filldown::formats {

/// A deflated part of a zip archive.
struct PackedPart {
  /// End to end, they are one stream.
  std::vector<std::string> pieces;
  std::uint64_t unpacked_size = 0;
  std::uint32_t checksum = 0;
};

/// Deflates a part on another thread while it is being written. It uses ISA-L, because libzip 1.7
/// always takes zlib's slowest level.
class Packer {
 public:
  Packer();
  ~Packer();

  /// Takes the next bytes of the part out of `text`, if there are enough to be worth a thread.
  void drain(std::string& text);
  PackedPart finish(std::string_view rest) &&;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace filldown::formats
