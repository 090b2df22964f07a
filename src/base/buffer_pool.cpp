#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <new>

#include "base/columns.hpp"

namespace filldown {
namespace {

constexpr std::align_val_t alignment{128};
// The allocator recycles smaller blocks well enough.
constexpr std::size_t smallest_pooled = std::size_t{64} << 10;
constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;
constexpr std::size_t huge_page = std::size_t{2} << 20;

struct Release {
  void operator()(void* memory) const { ::operator delete(memory, alignment); }
};

struct Block {
  std::unique_ptr<void, Release> memory;
  std::size_t bytes = 0;
};

Block allocate(std::size_t bytes) {
  Block block = {{::operator new(bytes, alignment), {}}, bytes};
#ifdef MADV_HUGEPAGE
  void* start = block.memory.get();
  if (std::size_t rest = bytes; std::align(huge_page, huge_page, start, rest) != nullptr) {
    madvise(start, rest / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  return block;
}

}  // namespace

struct BufferPool::State {
  static constexpr std::size_t most_idle_blocks = 64;

  State() { idle.reserve(most_idle_blocks + 1); }

  Block take(std::size_t bytes) {
    const std::lock_guard lock(mutex);
    const auto found = std::find_if(idle.rbegin(), idle.rend(), [&](const Block& block) {
      return block.bytes >= bytes && block.bytes <= bytes + bytes / 4;
    });
    if (found == idle.rend()) return {};
    Block block = std::move(*found);
    idle.erase(std::next(found).base());
    idle_bytes -= block.bytes;
    return block;
  }

  // Cannot throw, because `idle` has room.
  void give(Block block) {
    const std::lock_guard lock(mutex);
    idle_bytes += block.bytes;
    idle.push_back(std::move(block));
    while (idle_bytes > most_idle_bytes || idle.size() > most_idle_blocks) {
      idle_bytes -= idle.front().bytes;
      idle.erase(idle.begin());
    }
  }

  std::mutex mutex;
  std::vector<Block> idle;  // Oldest first.
  std::size_t idle_bytes = 0;
};

BufferPool::BufferPool() : state_(std::make_shared<State>()) {}

std::shared_ptr<void> BufferPool::take_bytes(std::size_t bytes) {
  if (bytes < smallest_pooled) return allocate(bytes).memory;
  Block block = state_->take(bytes);
  if (!block.memory) block = allocate(bytes);
  return {block.memory.release(), [state = state_, size = block.bytes](void* memory) {
            state->give({{memory, {}}, size});
          }};
}

}  // namespace filldown
