#include "opencl/flight.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>

#include "base/version_digest.hpp"

namespace filldown::opencl {
namespace {

constexpr std::uint64_t most_staging_bytes = 32 << 20;

std::uintptr_t start_of(std::span<const std::byte> bytes) {
  return reinterpret_cast<std::uintptr_t>(bytes.data());
}

struct Input {
  int array;
  HostArray memory;
  Version version;

  std::uintptr_t start() const { return start_of(memory.input); }
};

// Inputs whose memory overlaps, and so one buffer. A column read at several row offsets is then
// sent once, and OpenCL leaves buffers over overlapping host memory undefined.
struct Extent {
  std::span<const std::byte> bytes;
  std::span<const Input> inputs;
};

// The first extent of some inputs that are in order.
Extent first_extent(std::span<const Input> inputs) {
  std::size_t size = 0;
  std::size_t count = 0;
  for (const Input& input : inputs) {
    const std::size_t offset = input.start() - inputs.front().start();
    if (count > 0 && offset >= size) break;
    size = std::max(size, offset + input.memory.input.size());
    ++count;
  }
  return {{inputs.front().memory.input.data(), size}, inputs.first(count)};
}

Version version_of(const Extent& extent) {
  VersionDigest digest;
  for (const Input& input : extent.inputs) {
    if (input.memory.input.size() == extent.bytes.size()) return input.version;
    digest.add(input.version).add(std::uint64_t{input.start() - start_of(extent.bytes)});
  }
  return digest.version();
}

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace

Refusal check_cancelled(const Work& work) {
  if (work.arguments.is_cancelled()) return {"it was cancelled"};
  return {};
}

Flight::Flight(Device& device, Channel& channel, const Work& work, RowSpan rows,
               std::span<Lease> fixed)
    : device_(device),
      channel_(channel),
      work_(work),
      kernel_(work.kernel),
      chunk_(work, rows),
      fixed_(fixed),
      arguments_(1 + kernel_.arrays.size()) {}

Flight::~Flight() {
  if (!has_landed_) clFinish(channel_.queue.get());
}

Refusal Flight::start(const Executable& executable, Pace& pace, bool is_staged) {
  if (!device_.facts.shares_host_memory) bind_fixed_inputs();
  if (is_staged && !refusal_) {
    const std::uint64_t size = std::min(
        {std::bit_ceil(chunk_.bytes()), most_staging_bytes, device_.facts.max_buffer_bytes});
    refusal_ = channel_.staging.reserve(device_.context.get(), channel_.queue.get(), size);
    staging_ = channel_.staging.bytes();
  }
  bind_other_inputs();
  bind_outputs();
  arguments_[0] = send(std::as_bytes(std::span(chunk_.frame)), {});
  enqueue_kernel(executable, pace);
  read_outputs();
  if (is_staged && !refusal_) note(clFlush(channel_.queue.get()), "clFlush");
  return refusal_;
}

Refusal Flight::land() {
  wait_for_kernel();
  note(clFinish(channel_.queue.get()), "clFinish");
  has_landed_ = true;
  if (refusal_) return refusal_;
  for (const auto& [from, to] : staged_outputs_) std::memcpy(to, from.data(), from.size());
  for (const auto& [block, version] : newcomers_) device_.memory.keep(block, version);
  device_.launches += launches_;
  return {};
}

void Flight::bind_fixed_inputs() {
  for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
    if (!fixed_[i] && chunk_.is_fixed(i)) {
      const Version version = chunk_.version(i);
      fixed_[i] = device_.memory.find(version);
      if (!fixed_[i]) fixed_[i] = send(chunk_.memory(i).input, version);
    }
    arguments_[1 + i] = fixed_[i];
  }
  // The next flight reads them from another queue.
  if (!newcomers_.empty()) note(clFinish(channel_.queue.get()), "clFinish");
}

void Flight::bind_other_inputs() {
  const bool in_place = device_.facts.shares_host_memory;
  std::vector<Input> inputs;
  for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
    if (kernel_.arrays[i].is_output() || (!in_place && chunk_.is_fixed(i))) continue;
    const Version version = in_place ? Version{} : chunk_.version(i);
    arguments_[1 + i] = device_.memory.find(version);
    if (arguments_[1 + i]) continue;
    const HostArray memory = chunk_.memory(i);
    if (!memory.input.empty()) inputs.push_back({i, memory, version});
  }
  std::ranges::sort(inputs, {}, &Input::start);
  for (std::span<const Input> rest = inputs; !rest.empty();) {
    const Extent extent = first_extent(rest);
    const Version version = version_of(extent);
    Lease block = device_.memory.find(version);
    if (!block) block = send(extent.bytes, version);
    for (const Input& input : extent.inputs) {
      arguments_[1 + input.array] = block;
      chunk_.frame[kernel_.frame.offset(input.array)] = static_cast<std::int64_t>(
          (input.start() - start_of(extent.bytes)) / input.memory.element_size);
    }
    rest = rest.subspan(extent.inputs.size());
  }
}

void Flight::bind_outputs() {
  for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
    if (!kernel_.arrays[i].is_output()) continue;
    const std::span<std::byte> output = chunk_.memory(i).output;
    // What stays on the device is the input of a later kernel.
    const Version version = device_.facts.shares_host_memory ? Version{} : chunk_.version(i);
    const cl_mem_flags access = version.identity != 0 ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY;
    const Lease& block = arguments_[1 + i] = block_for(access, output);
    outputs_.emplace_back(block, output);
    newcomers_.emplace_back(block, version);
  }
}

// The launches share the chunk's buffers, so what stays resident does not depend on their times.
void Flight::enqueue_kernel(const Executable& executable, Pace& pace) {
  using Clock = std::chrono::steady_clock;
  cl_kernel entry = executable.kernel.get();
  for (cl_uint i = 0; i < arguments_.size() && !refusal_; ++i) {
    cl_mem buffer = arguments_[i] ? arguments_[i]->buffer.get() : nullptr;
    note(clSetKernelArg(entry, i, sizeof(cl_mem), &buffer), "clSetKernelArg");
  }
  const auto rows = static_cast<int>(chunk_.frame[FrameLayout::row_count]);
  for (int first = 0; !refusal_;) {
    const Clock::time_point start = Clock::now();
    const int count = enqueue_launch(executable, {first, pace.rows_in_time(rows - first)});
    first += count;
    if (first >= rows) return;
    wait_for_kernel();
    if (refusal_) return;
    pace.learn(count, std::chrono::duration<double>(Clock::now() - start).count());
    refusal_ = check_cancelled(work_);
    was_cancelled_ = static_cast<bool>(refusal_);
  }
}

int Flight::enqueue_launch(const Executable& executable, RowSpan rows) {
  const std::size_t item_rows = kernel_.shape == Shape::block_per_item ? block_rows : 1;
  const std::size_t local = group_size(kernel_.shape, executable.max_group_size);
  const std::size_t offset = rows.first / item_rows;
  const std::size_t global = divide_up(rows.count, item_rows * local) * local;
  cl_event end = nullptr;
  note(clEnqueueNDRangeKernel(channel_.queue.get(), executable.kernel.get(), 1, &offset, &global,
                              &local, 0, nullptr, &end),
       "clEnqueueNDRangeKernel");
  kernel_end_.reset(end);
  ++launches_;
  return static_cast<int>(global * item_rows);
}

// Only a wait for its event must report that a kernel failed as it ran.
void Flight::wait_for_kernel() {
  if (cl_event end = kernel_end_.get()) note(clWaitForEvents(1, &end), "clWaitForEvents");
}

// A buffer over host memory may be read into that same memory, which copies nothing.
void Flight::read_outputs() {
  for (const auto& [block, output] : outputs_) {
    if (refusal_) return;
    const std::span<std::byte> staged = stage(output.size());
    if (!staged.empty()) staged_outputs_.emplace_back(staged, output.data());
    note(clEnqueueReadBuffer(channel_.queue.get(), block->buffer.get(), CL_FALSE, 0, output.size(),
                             staged.empty() ? output.data() : staged.data(), 0, nullptr, nullptr),
         "clEnqueueReadBuffer");
    if (!device_.facts.shares_host_memory) device_.downloaded_bytes += output.size();
  }
}

Lease Flight::send(Bytes bytes, Version version) {
  Lease block = block_for(CL_MEM_READ_ONLY, bytes);
  if (!block || device_.facts.shares_host_memory) return block;
  if (const std::span<std::byte> staged = stage(bytes.size()); !staged.empty()) {
    std::memcpy(staged.data(), bytes.data(), bytes.size());
    bytes = staged;
  }
  newcomers_.emplace_back(block, version);
  note(clEnqueueWriteBuffer(channel_.queue.get(), block->buffer.get(), CL_FALSE, 0, bytes.size(),
                            bytes.data(), 0, nullptr, nullptr),
       "clEnqueueWriteBuffer");
  device_.uploaded_bytes += bytes.size();
  return block;
}

// The host's own memory if the device shares it, and otherwise room of that size on the device.
Lease Flight::block_for(cl_mem_flags access, Bytes bytes) {
  if (refusal_ || bytes.empty()) return nullptr;
  cl_int status = CL_SUCCESS;
  Lease block;
  if (device_.facts.shares_host_memory) {
    // The C API has no const here, but never writes to a read-only buffer.
    Owned<cl_mem> buffer(clCreateBuffer(device_.context.get(), access | CL_MEM_USE_HOST_PTR,
                                        bytes.size(), std::bit_cast<void*>(bytes.data()), &status));
    block = std::make_shared<const Block>(Block{std::move(buffer), bytes.size(), access});
  } else {
    block = device_.memory.take(access, bytes.size(), status);
  }
  note(status, "clCreateBuffer");
  return refusal_ ? nullptr : block;
}

std::span<std::byte> Flight::stage(std::size_t size) {
  if (size > staging_.size()) return {};
  return std::exchange(staging_, staging_.subspan(size)).first(size);
}

void Flight::note(cl_int status, std::string_view call) {
  if (!refusal_) refusal_ = check(status, call);
}

}  // namespace filldown::opencl
