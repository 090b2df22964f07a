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

VersionDigest& VersionDigest::add(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return add(std::uint64_t{hash.low64}).add(std::uint64_t{hash.high64});
}

VersionDigest& VersionDigest::add(Version part) {
  known_ = known_ && part.identity != 0;
  return add(part.identity).add(part.revision);
}

}  // namespace filldown
