// The host's side of one chunk: the memory behind each array of a kernel, for some of the rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "base/thread_pool.hpp"
#include "opencl/kernel.hpp"

namespace filldown::opencl {

struct RowSpan {
  int first = 0;
  int count = 0;
};

struct HostArray {
  // Empty for an output, and for an input that the kernel gets as a null pointer.
  std::span<const std::byte> input = {};
  std::span<std::byte> output = {};
  std::size_t element_size = 1;
};

// One run of a kernel. All is borrowed.
struct Work {
  Work(const Kernel& of, const plan::Stage& for_stage, const plan::StageArguments& given,
       ThreadPool& pool);

  const Kernel& kernel;
  const plan::Stage& stage;
  const plan::StageArguments& arguments;
  ThreadPool& threads;

  // The texts as they were at the start, for other threads may add to them. The arrays are those
  // that the kernel reads, from Source::text_numbers on.
  std::uint64_t text_count = 0;
  std::unique_lock<std::mutex> text_lock;
  std::array<HostArray, 4> text_arrays = {};
};

// No less than all buffers for these rows take together.
std::uint64_t bytes_of(const Work& work, RowSpan rows);
// The steps of a row, and the cells that it would read if it looped over each of its ranges.
double operations_of_a_row(const Work& work);

// It borrows the arguments' memory, and owns what it had to rearrange. Arrays are numbered as in
// Kernel::arrays.
class HostChunk {
 public:
  HostChunk(const Work& work, RowSpan rows);
  HostChunk(const HostChunk&) = delete;
  HostChunk& operator=(const HostChunk&) = delete;

  std::uint64_t bytes() const { return bytes_of(work_, rows_); }
  // Whether it is an input that all chunks have alike.
  bool is_fixed(int index) const;
  // An output has the version that the same rows will have as a column.
  Version version(int index) const;
  // Rearranges it if it must, so it is not asked for what is resident.
  HostArray memory(int index);
  // Once the packed outputs, if any, are in their memory.
  void unpack_outputs() const;

  // The element of its buffer at which an input starts.
  void set_offset(int index, std::size_t offset);
  // In whole cache lines, which any device can read in place.
  std::span<const std::byte> frame_bytes() const { return std::as_bytes(std::span(frame_)); }

 private:
  struct alignas(64) Line {
    std::array<std::int64_t, 8> words;
  };

  std::int64_t& word(int index) { return frame_[index / 8].words[index % 8]; }
  void fill_frame();
  HostArray packed(ArrayParameter::Source source);
  HostArray window_numbers(const kernel::Range& cells);
  HostArray window_tags(const kernel::Range& cells);

  const Work& work_;
  RowSpan rows_;
  std::vector<Line> frame_;
  std::vector<std::vector<double>> own_numbers_;
  std::vector<std::vector<Tag>> own_tags_;
  std::vector<double> packed_numbers_;
  std::vector<Tag> packed_tags_;
};

}  // namespace filldown::opencl
