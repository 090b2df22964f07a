#include "base/version_digest.hpp"

#include <xxhash.h>

namespace filldown {

void VersionDigest::fold() {
  const XXH128_hash_t hash = XXH3_128bits(words_.data(), sizeof words_);
  words_[0] = hash.low64;
  words_[1] = hash.high64;
  count_ = 2;
}

Version VersionDigest::version() const {
  if (!known_) return {};
  const XXH128_hash_t hash = XXH3_128bits(words_.data(), count_ * sizeof(std::uint64_t));
  return {hash.low64 | 1U, hash.high64};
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
