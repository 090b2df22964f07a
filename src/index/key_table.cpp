#include "index/key_table.hpp"

#include <vector>

#include "index/piles.hpp"

namespace filldown::index {
namespace {

using kernel::u64;

// Position 0 stands for a cell that holds no number.
struct [[gnu::packed]] PlacedNumber {
  u64 bits;
  int position;

  kernel::KeyCode key() const { return {bits, kernel::NUMBER}; }
};

}  // namespace

KeyTable::KeyTable(Uncleared /*unused*/, std::size_t most_keys, BufferPool& buffers,
                   const DenseKeys& dense)
    : dense_(dense) {
  // A collision costs a mispredicted branch, and a larger table costs misses in the cache.
  constexpr std::size_t most_spare_slots = 30'000;
  const std::size_t slots =
      most_keys + std::max(most_keys, std::min(3 * most_keys, most_spare_slots)) + 1;
  first_pair_ = kernel::FIRST_SLOT + 2 * slots;
  const std::size_t size = first_pair_ + (static_cast<std::size_t>(dense.count) + 1) / 2;
  words_ = {buffers.take<double>(size), size};
  words()[kernel::SLOT_COUNT] = kernel::as_double(slots);
  words()[kernel::DENSE_KEY_TYPE] = kernel::as_double(dense.type);
  words()[kernel::DENSE_KEY_COUNT] = dense.count;
  words()[kernel::DENSE_KEY_LOW] = dense.low;
  std::fill(words() + first_pair_, words() + size, 0.0);
}

KeyTable KeyTable::of_numbers(const Request& request, const kernel::KeyLine& line, bool backward) {
  constexpr u64 bin_words = 1024;
  KeyTable table(Uncleared{}, line.used + 1, request.buffers, {});
  double* const words = table.words();
  const auto numbers = request.buffers.take<PlacedNumber>(line.used);
  const std::vector<Pile> piles = deal(
      line.used,
      [line, backward, env = request.texts.env()](std::size_t step) {
        const int i = index_at_step(line, backward, static_cast<int>(step));
        const kernel::Value x = kernel::key_at(line, i);
        return PlacedNumber{kernel::code_of_number(x.number, kernel::NUMBER).bits,
                            kernel::criterion_type(env, x) == kernel::NUMBER ? i + 1 : 0};
      },
      table.first_pair_ / bin_words + 1,
      [words](PlacedNumber number) { return kernel::home_word(words, number.key()) / bin_words; },
      numbers.get(), request.threads);

  // A search that runs past the end of its pile's region is left until all regions are there.
  std::vector<std::vector<PlacedNumber>> left(piles.size());
  request.threads.for_each(piles.size(), [&](std::size_t i) {
    const Pile& pile = piles[i];
    const auto word_of = [&](u64 bin) {
      return std::clamp<u64>(bin * bin_words, kernel::FIRST_SLOT, table.first_pair_);
    };
    const u64 end = word_of(pile.end_bin);
    std::fill(words + word_of(pile.first_bin), words + end, 0.0);
    for (const PlacedNumber number : std::span(numbers.get() + pile.first, pile.end - pile.first)) {
      if (number.position == 0) continue;
      u64 word = kernel::home_word(words, number.key());
      while (word < end && !kernel::ends_search(words, word, number.key())) word += 2;
      word < end ? table.put(word, number.key(), number.position) : left[i].push_back(number);
    }
  });
  for (const std::vector<PlacedNumber>& some : left) {
    for (const PlacedNumber number : some) table.set(number.key(), number.position);
  }
  return table;
}

}  // namespace filldown::index
