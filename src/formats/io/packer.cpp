#include "formats/io/packer.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "formats/io/background.hpp"

namespace filldown::formats {
namespace {

constexpr std::size_t drained_bytes = std::size_t{1} << 19;
constexpr std::uint32_t piece_bytes = 1 << 16;

}  // namespace

struct Packer::State {
  isal_zstream stream = {};
  std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> workspace = {};
  PackedPart part;
  std::string waiting;
  Background packing;

  void pack(std::string& text) {
    auto* const bytes = reinterpret_cast<std::uint8_t*>(text.data());
    part.unpacked_size += text.size();
    part.checksum = crc32_gzip_refl(part.checksum, bytes, text.size());
    // The stream counts in 32 bits.
    for (std::size_t done = 0; done < text.size(); done += drained_bytes) {
      stream.next_in = bytes + done;
      stream.avail_in = static_cast<std::uint32_t>(std::min(drained_bytes, text.size() - done));
      while (stream.avail_in > 0) step();
    }
  }

  void step() {
    if (stream.avail_out == 0) {
      std::string& piece = part.pieces.emplace_back(piece_bytes, '\0');
      stream.next_out = reinterpret_cast<std::uint8_t*>(piece.data());
      stream.avail_out = piece_bytes;
    }
    if (isal_deflate(&stream) != COMP_OK) throw std::logic_error("ISA-L refuses its settings");
  }
};

Packer::Packer() : state_(std::make_unique<State>()) {
  isal_zstream& stream = state_->stream;
  isal_deflate_init(&stream);
  stream.level = 1;
  stream.level_buf = state_->workspace.data();
  stream.level_buf_size = static_cast<std::uint32_t>(state_->workspace.size());
}

Packer::~Packer() = default;

void Packer::drain(std::string& text) {
  if (text.size() < drained_bytes) return;
  state_->packing.wait();
  state_->waiting.swap(text);
  text.clear();
  state_->packing.start([&state = *state_] { state.pack(state.waiting); });
}

PackedPart Packer::finish(std::string_view rest) && {
  State& state = *state_;
  state.packing.wait();
  state.pack(state.waiting.assign(rest));
  state.stream.end_of_stream = 1;
  while (state.stream.internal_state.state != ZSTATE_END) state.step();
  state.part.pieces.back().resize(piece_bytes - state.stream.avail_out);
  state.part.pieces.back().shrink_to_fit();
  return std::move(state.part);
}

}  // namespace filldown::formats
