#include "formats/io/deflate_join.hpp"

#include <endian.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace filldown::formats {
namespace {

constexpr unsigned end_of_block = 256;
constexpr std::size_t padding_bytes = sizeof(std::uint64_t);

/// Reads bytes that `padding_bytes` more follow, lowest bit first.
struct Bits {
  const char* bytes;
  std::size_t position = 0;

  /// At least the next 57 bits.
  std::uint64_t peek() const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + position / 8, sizeof word);
    return le64toh(word) >> (position % 8);
  }

  unsigned take(unsigned count) {
    const auto value = static_cast<unsigned>(peek() & ((1U << count) - 1));
    position += count;
    return value;
  }
};

/// A canonical Huffman code (section 3.2.2), as a table by the next bits.
class Code {
 public:
  struct Entry {
    std::uint16_t symbol : 9;
    /// Of the code word and of the extra bits after it.
    std::uint16_t bits : 7;
  };

  Code(std::span<const std::uint8_t> lengths, unsigned (*extra_bits)(unsigned symbol)) {
    const unsigned longest = std::ranges::max(lengths);
    table_.reserve(std::size_t{1} << longest);
    table_.resize(1);
    // Code words are packed highest bit first, so they count upwards in mirror image.
    unsigned word = 0;
    for (unsigned length = 1; length <= longest; ++length) {
      const std::size_t half = table_.size();
      table_.resize(2 * half);
      std::copy_n(table_.data(), half, table_.data() + half);
      for (unsigned symbol = 0; symbol < lengths.size(); ++symbol) {
        if (lengths[symbol] != length) continue;
        table_[word] = {static_cast<std::uint16_t>(symbol),
                        static_cast<std::uint16_t>(length + extra_bits(symbol))};
        unsigned bit = 1U << (length - 1);
        for (; (word & bit) != 0; bit >>= 1) word ^= bit;
        word |= bit;
      }
    }
  }

  /// Passes over a symbol and its extra bits.
  unsigned take(Bits& bits) const {
    const Entry entry = table_[bits.peek() & (table_.size() - 1)];
    bits.position += entry.bits;
    return entry.symbol;
  }

 private:
  std::vector<Entry> table_;
};

// Section 3.2.5.
unsigned length_bits(unsigned symbol) {
  return symbol < 265 || symbol > 284 ? 0 : (symbol - 261) / 4;
}
unsigned distance_bits(unsigned symbol) { return symbol < 4 ? 0 : symbol / 2 - 1; }

void skip_symbols(Bits& bits, std::span<const std::uint8_t> lengths, std::size_t literal_count) {
  const Code literals(lengths.first(literal_count), length_bits);
  const Code distances(lengths.subspan(literal_count), distance_bits);
  for (unsigned symbol = literals.take(bits); symbol != end_of_block;
       symbol = literals.take(bits)) {
    if (symbol > end_of_block) distances.take(bits);
  }
}

/// Section 3.2.4.
void skip_stored_block(Bits& bits) {
  bits.position = (bits.position + 7) / 8 * 8;
  const std::size_t size = bits.take(16);
  bits.position += 16 + 8 * size;
}

/// Section 3.2.6.
void skip_fixed_block(Bits& bits) {
  std::vector<std::uint8_t> lengths(144, 8);
  lengths.resize(256, 9);
  lengths.resize(280, 7);
  lengths.resize(288, 8);
  lengths.resize(288 + 32, 5);
  skip_symbols(bits, lengths, 288);
}

/// Section 3.2.7.
void skip_dynamic_block(Bits& bits) {
  constexpr std::array<std::uint8_t, 19> order = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
  const std::size_t literal_count = bits.take(5) + 257;
  const std::size_t count = literal_count + bits.take(5) + 1;
  std::array<std::uint8_t, order.size()> header = {};
  for (const std::uint8_t symbol : std::span(order).first(bits.take(4) + 4)) {
    header[symbol] = static_cast<std::uint8_t>(bits.take(3));
  }
  const Code code(header, [](unsigned) { return 0U; });
  std::vector<std::uint8_t> lengths;
  while (lengths.size() < count) {
    switch (const unsigned symbol = code.take(bits)) {
      case 16: lengths.insert(lengths.end(), bits.take(2) + 3, lengths.back()); break;
      case 17: lengths.insert(lengths.end(), bits.take(3) + 3, 0); break;
      case 18: lengths.insert(lengths.end(), bits.take(7) + 11, 0); break;
      default: lengths.push_back(static_cast<std::uint8_t>(symbol));
    }
  }
  skip_symbols(bits, lengths, literal_count);
}

}  // namespace

void leave_open(std::string& stream) {
  stream.append(padding_bytes, '\0');
  Bits bits{stream.data()};
  std::size_t header = 0;
  for (bool is_final = false; !is_final;) {
    header = bits.position;
    is_final = bits.take(1) == 1;
    switch (bits.take(2)) {
      case 0: skip_stored_block(bits); break;
      case 1: skip_fixed_block(bits); break;
      default: skip_dynamic_block(bits);
    }
  }
  stream[header / 8] ^= static_cast<char>(1U << (header % 8));

  // An empty stored block reaches the next byte: three zero bits, then a length and its complement.
  stream[bits.position / 8] &= static_cast<char>((1U << (bits.position % 8)) - 1);
  stream.resize((bits.position + 3 + 7) / 8);
  stream.append("\0\0\xFF\xFF", 4);
}

}  // namespace filldown::formats
