#include "formats/io/packer.hpp"

#include <gtest/gtest.h>
#include <libdeflate.h>

#include <random>

#include "formats/io/deflate_join.hpp"

namespace filldown::formats {
namespace {

std::string inflate(const std::string& stream, std::size_t size) {
  std::string text(size, '\0');
  libdeflate_decompressor* decompressor = libdeflate_alloc_decompressor();
  const auto result = libdeflate_deflate_decompress(decompressor, stream.data(), stream.size(),
                                                    text.data(), size, nullptr);
  libdeflate_free_decompressor(decompressor);
  return result == LIBDEFLATE_SUCCESS ? text : "(not a valid stream)";
}

std::string random_text(std::mt19937& random, std::size_t size, unsigned alphabet) {
  std::string text(size, '\0');
  for (char& c : text) c = static_cast<char>(random() % alphabet);
  return text;
}

// Short, incompressible and ordinary texts make fixed, stored and dynamic blocks.
TEST(DeflateJoin, StreamsThatWereLeftOpenReadAsOne) {
  std::mt19937 random(1);
  std::string stream;
  std::string whole;
  for (const unsigned longest : {1, 40, 300, 5'000, 200'000}) {
    for (const unsigned alphabet : {1, 2, 7, 60, 256}) {
      for (int repeat = 0; repeat < 8; ++repeat) {
        const std::string text = random_text(random, random() % longest, alphabet);
        std::string piece = Packer().finish(text).pieces.front();
        leave_open(piece);
        stream += piece;
        whole += text;
      }
    }
  }
  stream += Packer().finish("").pieces.front();
  EXPECT_TRUE(inflate(stream, whole.size()) == whole);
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
  const PackedPart part = std::move(packer).finish(pending);
  std::string stream;
  for (const std::string& piece : part.pieces) stream += piece;
  EXPECT_GT(part.pieces.size(), 2);
  EXPECT_EQ(part.checksum, libdeflate_crc32(0, whole.data(), whole.size()));
  EXPECT_TRUE(inflate(stream, part.unpacked_size) == whole);
}

}  // namespace
}  // namespace filldown::formats
