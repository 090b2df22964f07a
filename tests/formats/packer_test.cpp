#include "formats/io/packer.hpp"

#include <gtest/gtest.h>
#include <isa-l/igzip_lib.h>

#include <memory>
#include <random>

namespace filldown::formats {
namespace {

void expect_to_hold(const PackedPart& part, const std::string& whole) {
  std::string stream;
  for (const std::string& piece : part.pieces) stream += piece;
  std::string text(whole.size() + 1, '\0');
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_GZIP_NO_HDR;
  state->next_in = reinterpret_cast<std::uint8_t*>(stream.data());
  state->avail_in = static_cast<std::uint32_t>(stream.size());
  state->next_out = reinterpret_cast<std::uint8_t*>(text.data());
  state->avail_out = static_cast<std::uint32_t>(text.size());
  ASSERT_EQ(isal_inflate(state.get()), ISAL_DECOMP_OK);
  EXPECT_EQ(state->block_state, ISAL_BLOCK_FINISH);
  EXPECT_EQ(part.checksum, state->crc);
  EXPECT_EQ(part.unpacked_size, whole.size());
  EXPECT_TRUE(text.substr(0, state->total_out) == whole);
}

std::string random_text(std::mt19937& random, std::size_t size, unsigned alphabet) {
  std::string text(size, '\0');
  for (char& c : text) c = static_cast<char>(random() % alphabet);
  return text;
}

TEST(Packer, EmptyShortAndIncompressiblePartsAreWhole) {
  std::mt19937 random(1);
  for (const unsigned size : {0, 1, 300, 65'531, 1'200'000}) {
    for (const unsigned alphabet : {1, 7, 256}) {
      const std::string text = random_text(random, size, alphabet);
      expect_to_hold(Packer().finish(text), text);
    }
  }
}

TEST(Packer, ALongPartIsPackedInPiecesWithOneChecksum) {
  std::mt19937 random(2);
  Packer packer;
  std::string whole;
  std::string pending;
  for (int step = 0; step < 10; ++step) {
    const std::string text = random_text(random, 400'000, 5);
    whole += text;
    pending += text;
    packer.drain(pending);
  }
  EXPECT_LT(pending.size(), whole.size() / 4);
  expect_to_hold(std::move(packer).finish(pending), whole);
}

}  // namespace
}  // namespace filldown::formats
