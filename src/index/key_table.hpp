// Writes the table that kernels/lookup/hash_probes.cl reads.
#pragma once

#include <algorithm>

#include "base/prefetch.hpp"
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

// Cells go in against the direction of the search, so that the one to be found goes in last.
inline int index_at_step(const kernel::KeyLine& line, bool backward, int step) {
  return backward ? step : line.used - 1 - step;
}

class KeyTable {
 public:
  // `most_keys` does not count the dense ones.
  KeyTable(std::size_t most_keys, BufferPool& buffers, const DenseKeys& dense = {})
      : KeyTable(Uncleared{}, most_keys, buffers, dense) {
    std::fill(words() + kernel::FIRST_SLOT, words() + first_pair_, 0.0);
  }

  // A table that starts with the numbers of a line, set in the order of `index_at_step`. It is
  // made a region at a time and on all threads, for a line whose slots outgrow the caches.
  static KeyTable of_numbers(const Request& request, const kernel::KeyLine& line, bool backward);

  // Replaces any position that the key had.
  void set(kernel::KeyCode key, int position) {
    if (key.type == dense_.type) {
      const auto bits = static_cast<kernel::u64>(position);
      const int i = dense_index(key);
      const int shift = 32 * (i & 1);
      double& pair = words()[first_pair_ + (i >> 1)];
      const kernel::u64 other = kernel::as_ulong(pair) & ~(kernel::u64{0xffffffff} << shift);
      pair = kernel::as_double(other | (bits << shift));
      return;
    }
    put(kernel::key_word(words(), key), key, position);
  }

  int find(kernel::KeyCode key) const { return kernel::position_of_code(words(), key); }

  void prefetch_key(kernel::KeyCode key) const {
    if (key.type == dense_.type) {
      prefetch(words() + first_pair_ + (dense_index(key) >> 1));
      return;
    }
    const double* home = words() + kernel::home_word(words(), key);
    prefetch(home);
    // A search that runs on is likely to end within two more slots.
    prefetch(home + 4);
  }

  Index finish() && { return {{std::move(words_)}}; }

 private:
  // Leaves the slots as they are.
  struct Uncleared {};
  KeyTable(Uncleared, std::size_t most_keys, BufferPool& buffers, const DenseKeys& dense);

  double* words() const { return words_.numbers.get(); }
  void put(kernel::u64 word, kernel::KeyCode key, int position) {
    words()[word] = kernel::as_double(key.bits);
    words()[word + 1] = kernel::as_double(static_cast<kernel::u64>(position) * 8 + key.type);
  }
  int dense_index(kernel::KeyCode key) const {
    return static_cast<int>(kernel::as_double(key.bits) - dense_.low);
  }

  DenseKeys dense_;
  std::size_t first_pair_ = 0;
  Part words_;
};

}  // namespace filldown::index
