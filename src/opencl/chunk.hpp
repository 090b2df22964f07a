// The host's side of one launch: the memory behind each array of a kernel, for some of the rows.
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

// It borrows the arguments' memory, and owns what it had to rearrange.
class HostChunk {
 public:
  HostChunk(const Kernel& kernel, const plan::Stage& stage, const plan::StageArguments& arguments,
            RowSpan rows);
  HostChunk(const HostChunk&) = delete;
  HostChunk& operator=(const HostChunk&) = delete;

  // No less than all buffers of such a chunk take together. Copies nothing.
  static std::uint64_t bytes(const Kernel& kernel, const plan::Stage& stage,
                             const plan::StageArguments& arguments, RowSpan rows);

  // As Kernel::arrays.
  std::vector<HostArray> arrays;
  // With every offset still zero.
  std::vector<std::int64_t> frame;

 private:
  HostArray window_numbers(const kernel::Range& cells);
  HostArray window_tags(const kernel::Range& cells);
  // Stands in for the tags of columns that have none.
  const Tag* number_tags(int count);

  std::vector<std::vector<double>> own_numbers_;
  std::vector<std::vector<Tag>> own_tags_;
  const Tag* number_tags_ = nullptr;
};

}  // namespace filldown::opencl
