#include "formats/io/packer.hpp"

#include <libdeflate.h>

#include <memory>
#include <new>

#include "formats/io/deflate_join.hpp"

namespace filldown::formats {
namespace {

constexpr int compression_level = 1;
constexpr std::size_t piece_bytes = std::size_t{1} << 20;

}  // namespace

void Packer::drain(std::string& text) {
  if (text.size() < piece_bytes) return;
  packing_.wait();
  waiting_.swap(text);
  text.clear();
  packing_.start([this] {
    pack(waiting_);
    leave_open(part_.pieces.back());
    part_.pieces.back().shrink_to_fit();
  });
}

PackedPart Packer::finish(std::string_view rest) && {
  packing_.wait();
  pack(rest);
  return std::move(part_);
}

void Packer::pack(std::string_view text) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(compression_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string& piece = part_.pieces.emplace_back(
      libdeflate_deflate_compress_bound(compressor.get(), text.size()), '\0');
  piece.resize(libdeflate_deflate_compress(compressor.get(), text.data(), text.size(), piece.data(),
                                           piece.size()));
  part_.unpacked_size += text.size();
  part_.checksum = libdeflate_crc32(part_.checksum, text.data(), text.size());
}

}  // namespace filldown::formats
