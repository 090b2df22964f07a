// A set of small integers that can count its members below a bound, and find the k-th.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace filldown::index {

// A bit for each integer, under a tree in which a node holds the running totals of its sixteen
// children. A node is one cache line, and is updated or searched by a few vector instructions.
class RankSet {
 public:
  // For members below `limit`.
  explicit RankSet(std::uint32_t limit) : words_(limit / word_bits + 1) {
    std::size_t total = 0;
    for (std::size_t nodes = words_.size(); nodes > 1; total += nodes) {
      nodes = (nodes + fan - 1) / fan;
      levels_.push_back(total);
    }
    nodes_.resize(total);
  }

  // It must not be a member yet.
  void insert(std::uint32_t x) { change<1>(x); }
  // It must be a member.
  void erase(std::uint32_t x) { change<-1>(x); }

  // `x` is at most the limit.
  int count_below(std::uint32_t x) const {
    std::size_t child = x / word_bits;
    int count = std::popcount(words_[child] & (bit(x) - 1));
    for (const std::size_t level : levels_) {
      count += nodes_[level + child / fan].before[child % fan];
      child /= fan;
    }
    return count;
  }

  // The member with so many below it, which must exist.
  std::uint32_t at(int place) const {
    std::size_t index = 0;
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      const Node& node = nodes_[*level + index];
      int child = -1;
      for (const int before : node.before) child += before <= place ? 1 : 0;
      place -= node.before[child];
      index = index * fan + child;
    }
    return static_cast<std::uint32_t>(index * word_bits + find_bit(words_[index], place));
  }

 private:
  static constexpr int word_bits = 64;
  static constexpr int fan = 16;

  struct alignas(64) Node {
    std::array<int, fan> before = {};
  };

  static std::uint64_t bit(std::uint32_t x) { return std::uint64_t{1} << (x % word_bits); }

  // Finds the byte from the running totals of all eight, as in Vigna's "Broadword implementation
  // of rank/select queries".
  static int find_bit(std::uint64_t word, int place) {
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    std::uint64_t totals = word - ((word >> 1) & (ones * 0x55));
    totals = (totals & (ones * 0x33)) + ((totals >> 2) & (ones * 0x33));
    totals = ((totals + (totals >> 4)) & (ones * 0x0f)) * ones;
    const std::uint64_t passed = ((ones * (place | 0x80) - totals) >> 7) & ones;
    const int shift = static_cast<int>((passed * ones) >> 56) * 8;
    word >>= shift;
    for (place -= static_cast<int>(((totals << 8) >> shift) & 0xff); place > 0; --place) {
      word &= word - 1;
    }
    return shift + std::countr_zero(word);
  }

  template <int Step>
  void change(std::uint32_t x) {
    std::size_t index = x / word_bits;
    words_[index] ^= bit(x);
    for (const std::size_t level : levels_) {
      const int child = static_cast<int>(index % fan);
      index /= fan;
      Node& node = nodes_[level + index];
      for (int i = 0; i < fan; ++i) node.before[i] += i > child ? Step : 0;
    }
  }

  std::vector<std::uint64_t> words_;
  std::vector<Node> nodes_;
  // The first node of each level, from the bottom.
  std::vector<std::size_t> levels_;
};

}  // namespace filldown::index
