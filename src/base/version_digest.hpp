#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "filldown/cells.hpp"

namespace filldown {

// Derives the version of something made from versioned parts: a 128-bit hash of all that is added.
// It promises nothing if one of the parts does not.
class VersionDigest {
 public:
  VersionDigest& add(std::uint64_t word) {
    if (count_ == words_.size()) fold();
    words_[count_++] = word;
    return *this;
  }
  VersionDigest& add(int word) { return add(static_cast<std::uint64_t>(word)); }
  VersionDigest& add(Version part);
  VersionDigest& add(std::string_view bytes);

  Version version() const;

 private:
  // Replaces the words with their hash.
  void fold();

  // The first two are the hash of any before them.
  std::array<std::uint64_t, 16> words_ = {};
  std::size_t count_ = 2;
  bool known_ = true;
};

}  // namespace filldown
