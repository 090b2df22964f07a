// The host's side of one chunk: the memory behind each array of a kernel, for some of the rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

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
  const Kernel& kernel;
  const plan::Stage& stage;
  const plan::StageArguments& arguments;
  // Of the host's table of texts.
  Version texts = {};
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

  // With every offset still zero.
  std::vector<std::int64_t> frame;

 private:
  HostArray window_numbers(const kernel::Range& cells);
  HostArray window_tags(const kernel::Range& cells);

  const Work& work_;
  RowSpan rows_;
  std::vector<std::vector<double>> own_numbers_;
  std::vector<std::vector<Tag>> own_tags_;
};

}  // namespace filldown::opencl
