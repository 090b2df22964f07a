#pragma once

#include <cstdint>

#include "filldown/value.hpp"

namespace filldown {

// The tags that a value may have: the type system of plans.
enum class TagSet : std::uint8_t {
  none = 0,
  number = 1,
  blank = 2,
  boolean = 4,
  text = 8,
  error = 16,
  any = 31,
};

constexpr TagSet operator|(TagSet a, TagSet b) {
  return static_cast<TagSet>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr TagSet operator&(TagSet a, TagSet b) {
  return static_cast<TagSet>(static_cast<unsigned>(a) & static_cast<unsigned>(b));
}
constexpr TagSet operator-(TagSet a, TagSet b) {
  return static_cast<TagSet>(static_cast<unsigned>(a) & ~static_cast<unsigned>(b));
}

constexpr TagSet only(Tag tag) { return static_cast<TagSet>(1U << static_cast<unsigned>(tag)); }
constexpr bool overlaps(TagSet a, TagSet b) { return (a & b) != TagSet::none; }
constexpr bool within(TagSet part, TagSet whole) { return part - whole == TagSet::none; }

}  // namespace filldown
