#pragma once

#include <cstdint>
#include <string_view>

#include "filldown/cells.hpp"

namespace filldown {

// Derives the version of something made from versioned parts: a 128-bit hash of all that is added.
// It promises nothing if one of the parts does not.
class VersionDigest {
 public:
  VersionDigest& add(std::uint64_t word);
  VersionDigest& add(int word) { return add(static_cast<std::uint64_t>(word)); }
  VersionDigest& add(Version part);
  VersionDigest& add(std::string_view bytes);

  Version version() const { return known_ ? Version{low_ | 1, high_} : Version{}; }

 private:
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
  bool known_ = true;
};

}  // namespace filldown
