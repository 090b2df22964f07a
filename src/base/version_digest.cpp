#include "base/version_digest.hpp"

#include <xxhash.h>

#include <array>

namespace filldown {

VersionDigest& VersionDigest::add(std::uint64_t word) {
  if (!known_) return *this;
  const std::array words = {low_, high_, word};
  const XXH128_hash_t hash = XXH3_128bits(words.data(), sizeof words);
  low_ = hash.low64;
  high_ = hash.high64;
  return *this;
}

VersionDigest& VersionDigest::add(Version part) {
  known_ = known_ && part.identity != 0;
  return add(part.identity).add(part.revision);
}

}  // namespace filldown
