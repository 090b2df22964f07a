#include "opencl/probe.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <vector>

namespace filldown::opencl {
namespace {

constexpr int repeats = 5;
constexpr std::size_t copied_bytes = 2 << 20;

// The best of a few, because other work only ever adds to a time.
template <class Action>
double seconds_of(Action action) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::max();
  for (int i = 0; i < repeats; ++i) {
    const Clock::time_point start = Clock::now();
    action();
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return best;
}

// Once a call has failed, the later steps do nothing.
class Probe {
 public:
  Probe(const Device& device, const Executable& executable, const Kernel& kernel)
      : device_(device), group_size_(group_size(kernel.shape, executable.max_group_size)) {
    cl_int status = CL_SUCCESS;
    queue_.reset(clCreateCommandQueue(device.context.get(), device.facts.id, 0, &status));
    note(status, "clCreateCommandQueue");
    entry_.reset(clCreateKernel(executable.program.get(), kernel.name.c_str(), &status));
    note(status, "clCreateKernel");

    // A frame of zeros says that there are no rows, so the arrays can be null.
    const int arrays = static_cast<int>(kernel.arrays.size());
    std::vector<std::byte> zeros(sizeof(std::int64_t) * kernel.frame.offset(arrays));
    frame_ = buffer(zeros);
    for (int i = 0; i <= arrays && !refusal; ++i) {
      cl_mem argument = i == 0 ? frame_.get() : nullptr;
      note(clSetKernelArg(entry_.get(), i, sizeof(cl_mem), &argument), "clSetKernelArg");
    }
  }

  void launch() {
    if (refusal) return;
    note(clEnqueueNDRangeKernel(queue_.get(), entry_.get(), 1, nullptr, &group_size_, &group_size_,
                                0, nullptr, nullptr),
         "clEnqueueNDRangeKernel");
    note(clFinish(queue_.get()), "clFinish");
  }

  double seconds_per_byte() {
    std::vector<std::byte> bytes(
        std::min<std::size_t>(copied_bytes, device_.facts.max_buffer_bytes));
    const Owned<cl_mem> target = buffer(bytes);
    return seconds_of([&] { write(target.get(), bytes); }) / static_cast<double>(bytes.size());
  }

  Refusal refusal;

 private:
  Owned<cl_mem> buffer(const std::vector<std::byte>& bytes) {
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> made(
        clCreateBuffer(device_.context.get(), CL_MEM_READ_ONLY, bytes.size(), nullptr, &status));
    note(status, "clCreateBuffer");
    write(made.get(), bytes);
    return made;
  }

  void write(cl_mem target, const std::vector<std::byte>& bytes) {
    if (refusal) return;
    note(clEnqueueWriteBuffer(queue_.get(), target, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                              nullptr, nullptr),
         "clEnqueueWriteBuffer");
    // A blocking write may return as soon as the driver has its own copy.
    note(clFinish(queue_.get()), "clFinish");
  }

  void note(cl_int status, std::string_view call) {
    if (!refusal) refusal = check(status, call);
  }

  const Device& device_;
  std::size_t group_size_;
  Owned<cl_command_queue> queue_;
  Owned<cl_kernel> entry_;
  Owned<cl_mem> frame_;
};

}  // namespace

Refusal warm_up(const Device& device, const Executable& executable, const Kernel& kernel) {
  const DriverScope scope;
  Probe probe(device, executable, kernel);
  probe.launch();
  return probe.refusal;
}

std::optional<Overheads> measure_overheads(const Device& device, const Executable& executable,
                                           const Kernel& kernel) {
  const DriverScope scope;
  Probe probe(device, executable, kernel);
  const Overheads overheads = {
      .launch_seconds = seconds_of([&] { probe.launch(); }),
      .seconds_per_byte = device.facts.shares_host_memory ? 0 : probe.seconds_per_byte()};
  return probe.refusal ? std::nullopt : std::optional(overheads);
}

}  // namespace filldown::opencl
