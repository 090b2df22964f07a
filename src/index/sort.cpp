// One pass over memory deals the keys into piles that fit in a core's cache. Each pile is then
// sorted by its most significant digit, taken from the span of its own keys, with about as many
// buckets as keys; that leaves little for an insertion sort to do.
#include "index/sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>
#include <utility>
#include <vector>

#include "index/piles.hpp"

namespace filldown::kernel {
#include "core/order_key.cl"
}

namespace filldown::index {
namespace {

using std::size_t;
using std::uint32_t;
using std::uint64_t;

constexpr size_t most_to_insert = 16;
constexpr int widest_digit = 15;

struct Bare {
  uint64_t key;
};

struct [[gnu::packed]] Loaded {
  uint64_t key;
  uint32_t payload;
};

// Without a branch, because which way it goes is a toss-up.
template <class Item>
void put_in_order(Item& a, Item& b) {
  const uint64_t mask = 0 - uint64_t{b.key < a.key};
  const uint64_t keys = (a.key ^ b.key) & mask;
  a.key ^= keys;
  b.key ^= keys;
  if constexpr (std::is_same_v<Item, Loaded>) {
    const uint32_t payloads = (a.payload ^ b.payload) & static_cast<uint32_t>(mask);
    a.payload ^= payloads;
    b.payload ^= payloads;
  }
}

// `to` may be `from`. There is at least one item.
template <class Item>
void insertion_sort(const Item* from, Item* to, size_t count) {
  Item largest = from[0];
  for (size_t i = 1; i < count; ++i) {
    Item item = largest;
    largest = from[i];
    put_in_order(item, largest);
    size_t place = i - 1;
    for (; place > 0 && item.key < to[place - 1].key; --place) to[place] = to[place - 1];
    to[place] = item;
  }
  to[count - 1] = largest;
}

// The leading bits of a key's place between two others.
class Digit {
 public:
  Digit(uint64_t low, uint64_t high, int bits)
      : low_(low),
        high_(high),
        shift_(std::max(0, static_cast<int>(std::bit_width(high - low)) - bits)) {}

  size_t of(uint64_t key) const { return (key - low_) >> shift_; }
  size_t nearest(uint64_t key) const { return of(std::min(std::max(key, low_), high_)); }
  size_t count() const { return of(high_) + 1; }
  bool is_whole_key() const { return shift_ == 0; }

 private:
  uint64_t low_;
  uint64_t high_;
  int shift_;
};

// Each level of the recursion uses up at least five bits of the keys.
template <class Item>
void sort_pile(Item* items, Item* spare, size_t count) {
  if (count <= most_to_insert) return insertion_sort(items, items, count);
  uint64_t low = items[0].key;
  uint64_t high = low;
  for (size_t i = 1; i < count; ++i) {
    low = std::min(low, uint64_t{items[i].key});
    high = std::max(high, uint64_t{items[i].key});
  }
  if (low == high) return;

  const Digit digit(low, high, std::min(widest_digit, static_cast<int>(std::bit_width(count)) + 1));
  std::vector<uint32_t> places(digit.count());
  for (size_t i = 0; i < count; ++i) ++places[digit.of(items[i].key)];
  std::vector<std::pair<uint32_t, uint32_t>> crowds;
  uint32_t start = 0;
  for (uint32_t& place : places) {
    if (place > most_to_insert && !digit.is_whole_key()) crowds.emplace_back(start, place);
    start += std::exchange(place, start);
  }
  for (size_t i = 0; i < count; ++i) spare[places[digit.of(items[i].key)]++] = items[i];
  for (const auto& [first, size] : crowds) sort_pile(spare + first, items + first, size);
  insertion_sort(spare, items, count);
}

// From a sample less its extremes, so that an outlier does not squeeze the rest into one pile.
Digit leading_digit(std::span<const double> keys) {
  std::array<uint64_t, 256> sample;
  for (size_t i = 0; i < sample.size(); ++i) {
    sample[i] = kernel::order_key(keys[i * keys.size() / sample.size()]);
  }
  std::ranges::sort(sample);
  return {sample[1], sample[sample.size() - 2],
          std::min(widest_digit, static_cast<int>(std::bit_width(keys.size())) - 4)};
}

// Calls `put(place, item)` for each item, once all have been made.
template <class Item, class Make, class Put>
void sort_items(std::span<const double> keys, Make make, Put put, ThreadPool& threads,
                BufferPool& buffers) {
  if (keys.empty()) return;
  const std::shared_ptr<Item[]> memory = buffers.take<Item>(keys.size());
  Item* const items = memory.get();
  const auto finish = [&](size_t first, size_t end, Item* spare) {
    sort_pile(items + first, spare, end - first);
    for (size_t i = first; i < end; ++i) put(i, items[i]);
  };
  if (keys.size() < least_to_deal) {
    for (size_t i = 0; i < keys.size(); ++i) items[i] = make(i);
    return finish(0, keys.size(), buffers.take<Item>(keys.size()).get());
  }

  const Digit digit = leading_digit(keys);
  const std::vector<Pile> piles = deal(
      keys.size(), make, digit.count(), [digit](Item item) { return digit.nearest(item.key); },
      items, threads);
  std::atomic<size_t> next = 0;
  threads.together(threads.size(), [&] {
    std::shared_ptr<Item[]> spare;
    size_t room = 0;
    for (size_t i = next++; i < piles.size(); i = next++) {
      const size_t size = piles[i].end - piles[i].first;
      if (size > room) {
        room = std::bit_ceil(size);
        spare = buffers.take<Item>(room);
      }
      if (size > 0) finish(piles[i].first, piles[i].end, spare.get());
    }
  });
}

}  // namespace

void sort_numbers(std::span<const double> keys, double* sorted, ThreadPool& threads,
                  BufferPool& buffers) {
  sort_items<Bare>(
      keys, [keys](size_t i) { return Bare{kernel::order_key(keys[i])}; },
      [sorted](size_t i, Bare item) { sorted[i] = kernel::number_of_order_key(item.key); }, threads,
      buffers);
}

SortedPairs sort_pairs(std::span<const double> keys, const uint32_t* payloads, ThreadPool& threads,
                       BufferPool& buffers) {
  SortedPairs sorted = {buffers.take<double>(keys.size()), buffers.take<uint32_t>(keys.size())};
  sort_items<Loaded>(
      keys,
      [keys, payloads](size_t i) {
        return Loaded{kernel::order_key(keys[i]),
                      payloads != nullptr ? payloads[i] : static_cast<uint32_t>(i)};
      },
      [numbers = sorted.keys.get(), loads = sorted.payloads.get()](size_t i, Loaded item) {
        numbers[i] = kernel::number_of_order_key(item.key);
        loads[i] = item.payload;
      },
      threads, buffers);
  return sorted;
}

}  // namespace filldown::index
