// Writes the table that kernels/lookup/hash_probes.cl reads.
#pragma once

#include <algorithm>

#include "index/lookup.hpp"

namespace filldown::kernel {
#include "lookup/hash_probes.cl"
}

namespace filldown::index {

// All keys of this type are among `count` whole numbers from `low` on.
struct DenseKeys {
  kernel::u64 type = kernel::NO_KEY_TYPE;
  double low = 0;
  int count = 0;
  // How many cells hold them.
  int cells = 0;
};

class KeyTable {
 public:
  // `most_keys` does not count the dense ones.
  KeyTable(std::size_t most_keys, BufferPool& buffers, const DenseKeys& dense = {})
      : dense_(dense) {
    // A collision costs a mispredicted branch, and a larger table costs misses in the cache.
    constexpr std::size_t most_spare_slots = 30'000;
    const std::size_t slots =
        most_keys + std::max(most_keys, std::min(3 * most_keys, most_spare_slots)) + 1;
    first_pair_ = kernel::FIRST_SLOT + 2 * slots;
    const std::size_t size = first_pair_ + (static_cast<std::size_t>(dense.count) + 1) / 2;
    words_ = {buffers.take<double>(size), size};
    std::fill_n(words(), size, 0.0);
    words()[kernel::SLOT_COUNT] = kernel::as_double(slots);
    words()[kernel::DENSE_KEY_TYPE] = kernel::as_double(dense.type);
    words()[kernel::DENSE_KEY_COUNT] = dense.count;
    words()[kernel::DENSE_KEY_LOW] = dense.low;
  }

  // Replaces any position that the key had.
  void set(kernel::KeyCode key, int position) {
    const auto bits = static_cast<kernel::u64>(position);
    if (key.type == dense_.type) {
      const int i = dense_index(key);
      const int shift = 32 * (i & 1);
      double& pair = words()[first_pair_ + (i >> 1)];
      const kernel::u64 other = kernel::as_ulong(pair) & ~(kernel::u64{0xffffffff} << shift);
      pair = kernel::as_double(other | (bits << shift));
      return;
    }
    double* slot = words() + kernel::key_word(words(), key);
    slot[0] = kernel::as_double(key.bits);
    slot[1] = kernel::as_double(bits * 8 + key.type);
  }

  int find(kernel::KeyCode key) const { return kernel::position_of_code(words(), key); }

  void prefetch(kernel::KeyCode key) const {
    if (key.type == dense_.type) {
      __builtin_prefetch(words() + first_pair_ + (dense_index(key) >> 1));
      return;
    }
    const double* home = words() + kernel::home_word(words(), key);
    __builtin_prefetch(home);
    // A search that runs on is likely to end within two more slots.
    __builtin_prefetch(home + 4);
  }

  Index finish() && { return {{std::move(words_)}}; }

 private:
  double* words() const { return words_.numbers.get(); }
  int dense_index(kernel::KeyCode key) const {
    return static_cast<int>(kernel::as_double(key.bits) - dense_.low);
  }

  DenseKeys dense_;
  std::size_t first_pair_ = 0;
  Part words_;
};

}  // namespace filldown::index
