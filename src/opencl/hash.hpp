#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace filldown::opencl {

// The same in every process.
inline std::uint64_t hash_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

// Always sixteen digits.
inline std::string in_hex(std::uint64_t hash) {
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash >> shift) & 15];
  return digits;
}

}  // namespace filldown::opencl
