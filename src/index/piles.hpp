// Dealing items into piles that each fit in a core's cache, in one pass over memory on all threads.
// Work that would reach all over a large array then takes it a pile at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/thread_pool.hpp"

namespace filldown::index {

// Fewer items are not worth dealing.
inline constexpr std::size_t least_to_deal = std::size_t{1} << 15;

// The items from `first` to `end`, which are all those of the bins from `first_bin` to `end_bin`.
struct Pile {
  std::size_t first;
  std::size_t end;
  std::size_t first_bin;
  std::size_t end_bin;
};

// Puts `make(i)` for each i below `count` in `items`, in the pile that has `bin_of(item)`. Items
// keep their order within a pile. The piles cover all bins, and only the last may be empty.
template <class Item, class Make, class BinOf>
std::vector<Pile> deal(std::size_t count, Make make, std::size_t bins, BinOf bin_of, Item* items,
                       ThreadPool& threads) {
  using std::size_t;
  using std::uint32_t;
  constexpr size_t least_pile = 4096;
  // More places than this to write to at once thrash the caches.
  constexpr size_t most_piles = 512;
  const size_t shares = std::clamp<size_t>(count / least_to_deal, 1, threads.size());
  const auto visit = [=](size_t share, auto use) {
    const Make own_make = make;
    const BinOf own_bin_of = bin_of;
    for (size_t i = count * share / shares, end = count * (share + 1) / shares; i < end; ++i) {
      const Item item = own_make(i);
      use(item, own_bin_of(item));
    }
  };

  std::vector<std::vector<uint32_t>> tallies(shares, std::vector<uint32_t>(bins));
  threads.for_each(shares, [&](size_t share) {
    visit(share, [tally = tallies[share].data()](const Item&, size_t bin) { ++tally[bin]; });
  });

  const size_t pile_size = std::max(least_pile, count / most_piles);
  std::vector<Pile> piles;
  std::vector<std::uint16_t> pile_of(bins);
  std::vector<uint32_t> held(shares);
  std::vector<std::vector<uint32_t>> places(shares);
  Pile pile = {};
  for (size_t bin = 0; bin < bins; ++bin) {
    pile_of[bin] = static_cast<std::uint16_t>(piles.size());
    for (size_t share = 0; share < shares; ++share) {
      held[share] += tallies[share][bin];
      pile.end += tallies[share][bin];
    }
    pile.end_bin = bin + 1;
    if (pile.end - pile.first < pile_size && pile.end_bin < bins) continue;
    auto place = static_cast<uint32_t>(pile.first);
    for (size_t share = 0; share < shares; ++share) {
      places[share].push_back(place);
      place += std::exchange(held[share], 0);
    }
    piles.push_back(std::exchange(pile, {pile.end, pile.end, pile.end_bin}));
  }

  threads.for_each(shares, [&](size_t share) {
    visit(share, [items, next = places[share].data(), pile_at = pile_of.data()](
                     const Item& item, size_t bin) { items[next[pile_at[bin]]++] = item; });
  });
  return piles;
}

}  // namespace filldown::index
