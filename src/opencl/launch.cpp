#include "opencl/launch.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace filldown::opencl {
namespace {

using Bytes = std::span<const std::byte>;

std::uintptr_t start_of(Bytes bytes) { return reinterpret_cast<std::uintptr_t>(bytes.data()); }
std::uintptr_t end_of(Bytes bytes) { return start_of(bytes) + bytes.size(); }

// The inputs' memory as disjoint extents, in order. One column read at several row offsets is then
// sent once, and OpenCL leaves buffers over overlapping host memory undefined.
std::vector<Bytes> merged_inputs(std::span<const HostArray> arrays) {
  std::vector<Bytes> inputs;
  for (const HostArray& array : arrays) {
    if (!array.input.empty()) inputs.push_back(array.input);
  }
  std::ranges::sort(inputs, {}, start_of);
  std::vector<Bytes> extents;
  for (const Bytes input : inputs) {
    if (extents.empty() || end_of(extents.back()) <= start_of(input)) {
      extents.push_back(input);
    } else if (end_of(extents.back()) < end_of(input)) {
      extents.back() = {extents.back().data(), end_of(input) - start_of(extents.back())};
    }
  }
  return extents;
}

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

// Once a call has failed, the later steps do nothing.
class Launch {
 public:
  Launch(Device& device, const Executable& executable, const Kernel& kernel, HostChunk& chunk)
      : device_(device),
        executable_(executable),
        kernel_(kernel),
        chunk_(chunk),
        arguments_(1 + chunk.arrays.size()) {}

  Refusal run() && {
    bind_inputs();
    bind_outputs();
    arguments_[0] = input_buffer(std::as_bytes(std::span(chunk_.frame)));
    enqueue_kernel();
    read_outputs();
    wait();
    return std::move(refusal_);
  }

 private:
  void bind_inputs() {
    const std::vector<Bytes> extents = merged_inputs(chunk_.arrays);
    std::vector<cl_mem> buffers;
    for (const Bytes extent : extents) buffers.push_back(input_buffer(extent));
    for (int i = 0; i < std::ssize(chunk_.arrays); ++i) {
      const HostArray& array = chunk_.arrays[i];
      if (array.input.empty()) continue;
      const auto extent = std::ranges::upper_bound(extents, start_of(array.input), {}, end_of);
      arguments_[1 + i] = buffers[extent - extents.begin()];
      chunk_.frame[kernel_.frame.offset(i)] = static_cast<std::int64_t>(
          (start_of(array.input) - start_of(*extent)) / array.element_size);
    }
  }

  void bind_outputs() {
    for (std::size_t i = 0; i < chunk_.arrays.size(); ++i) {
      const Bytes output = chunk_.arrays[i].output;
      if (!output.empty()) arguments_[1 + i] = buffer(CL_MEM_WRITE_ONLY, output);
    }
  }

  cl_mem input_buffer(Bytes bytes) {
    cl_mem made = buffer(CL_MEM_READ_ONLY, bytes);
    if (!refusal_ && !device_.facts.shares_host_memory) {
      note(clEnqueueWriteBuffer(queue(), made, CL_FALSE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                nullptr),
           "clEnqueueWriteBuffer");
      device_.uploaded_bytes += bytes.size();
    }
    return made;
  }

  // The host's own memory if the device shares it, and otherwise room of that size on the device.
  cl_mem buffer(cl_mem_flags access, Bytes bytes) {
    if (refusal_) return nullptr;
    const bool in_place = device_.facts.shares_host_memory;
    // The C API has no const here, but never writes to a read-only buffer.
    void* const host = in_place ? std::bit_cast<void*>(bytes.data()) : nullptr;
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> made(clCreateBuffer(device_.context.get(),
                                      access | (in_place ? CL_MEM_USE_HOST_PTR : 0), bytes.size(),
                                      host, &status));
    note(status, "clCreateBuffer");
    return buffers_.emplace_back(std::move(made)).get();
  }

  void enqueue_kernel() {
    cl_kernel entry = executable_.kernel.get();
    for (cl_uint i = 0; i < arguments_.size() && !refusal_; ++i) {
      note(clSetKernelArg(entry, i, sizeof(cl_mem), &arguments_[i]), "clSetKernelArg");
    }
    if (refusal_) return;
    const bool in_blocks = kernel_.shape == Shape::block_per_item;
    const auto rows = static_cast<std::size_t>(chunk_.frame[FrameLayout::row_count]);
    const std::size_t local = group_size(kernel_.shape, executable_.max_group_size);
    const std::size_t global = divide_up(rows, in_blocks ? block_rows : local) * local;
    note(clEnqueueNDRangeKernel(queue(), entry, 1, nullptr, &global, &local, 0, nullptr, nullptr),
         "clEnqueueNDRangeKernel");
  }

  // A buffer over host memory may be read into that same memory, which copies nothing. The last
  // read blocks, because only a blocking call reports that the kernel failed as it ran.
  void read_outputs() {
    for (std::size_t i = 0; i < chunk_.arrays.size() && !refusal_; ++i) {
      const std::span<std::byte> output = chunk_.arrays[i].output;
      if (output.empty()) continue;
      const bool is_last = std::ranges::none_of(std::span(kernel_.arrays).subspan(i + 1),
                                                &ArrayParameter::is_output);
      note(clEnqueueReadBuffer(queue(), arguments_[1 + i], is_last ? CL_TRUE : CL_FALSE, 0,
                               output.size(), output.data(), 0, nullptr, nullptr),
           "clEnqueueReadBuffer");
      if (!device_.facts.shares_host_memory) device_.downloaded_bytes += output.size();
    }
  }

  // After a failure too, for what is queued still points at the caller's memory.
  void wait() { note(clFinish(queue()), "clFinish"); }

  void note(cl_int status, std::string_view call) {
    if (!refusal_) refusal_ = check(status, call);
  }

  cl_command_queue queue() const { return device_.queue.get(); }

  Device& device_;
  const Executable& executable_;
  const Kernel& kernel_;
  HostChunk& chunk_;
  std::vector<cl_mem> arguments_;
  std::vector<Owned<cl_mem>> buffers_;
  Refusal refusal_;
};

}  // namespace

RowSpan next_rows(const DeviceFacts& device, const Kernel& kernel, const plan::Stage& stage,
                  const plan::StageArguments& arguments, int first) {
  // With all buffers within the limit for one, they fit the device however they are merged.
  const std::uint64_t budget = device.max_buffer_bytes;
  const auto bytes = [&](int count) {
    return HostChunk::bytes(kernel, stage, arguments, {first, count});
  };
  int count = arguments.rows - first;
  if (bytes(count) <= budget) return {first, count};
  // Each chunk sends the shared inputs again, so they must not outweigh its rows.
  if (bytes(1) > budget / 2) return {first, 0};
  while (bytes(count) > budget) count /= 2;
  return {first, count};
}

Refusal launch(Device& device, const Executable& executable, const Kernel& kernel,
               HostChunk& chunk) {
  const std::scoped_lock lock(device.launch_mutex);
  return Launch(device, executable, kernel, chunk).run();
}

}  // namespace filldown::opencl
