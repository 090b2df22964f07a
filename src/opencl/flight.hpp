// One chunk on its way through a device: its copies in, its kernel and its copies out.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "opencl/chunk.hpp"
#include "opencl/device.hpp"
#include "opencl/pace.hpp"
#include "opencl/program_cache.hpp"

namespace filldown::opencl {

Refusal check_cancelled(const Work& work);

// Once a call has failed, the later steps do nothing. The device's launch mutex must be held.
class Flight {
 public:
  // `fixed` has a place for each array. The flights of a run share there the inputs that are the
  // same for all rows.
  Flight(Device& device, Channel& channel, const Work& work, RowSpan rows, std::span<Lease> fixed);
  Flight(const Flight&) = delete;
  Flight& operator=(const Flight&) = delete;
  // Waits, for what is queued still points at the caller's memory.
  ~Flight();

  // Queues everything. If the pace asks for several launches, it waits for all but the last. A
  // staged flight copies through page-locked memory, as far as that goes.
  Refusal start(const Executable& executable, Pace& pace, bool is_staged);
  bool was_cancelled() const { return was_cancelled_; }
  // Waits for the results, and leaves on the device what has a version.
  Refusal land();

 private:
  using Bytes = std::span<const std::byte>;

  void bind_fixed_inputs();
  void bind_other_inputs();
  void bind_outputs();
  void enqueue_kernel(const Executable& executable, Pace& pace);
  // Gives the rows that it covers, which are whole work-groups.
  int enqueue_launch(const Executable& executable, RowSpan rows);
  void wait_for_kernel();
  void read_outputs();

  Lease send(Bytes bytes, Version version);
  Lease block_for(cl_mem_flags access, Bytes bytes);
  // Empty if there is too little left.
  std::span<std::byte> stage(std::size_t size);
  void note(cl_int status, std::string_view call);

  Device& device_;
  Channel& channel_;
  const Work& work_;
  const Kernel& kernel_;
  HostChunk chunk_;
  std::span<Lease> fixed_;

  // The frame, and then as Kernel::arrays.
  std::vector<Lease> arguments_;
  std::vector<std::pair<Lease, Version>> newcomers_;
  std::vector<std::pair<Lease, std::span<std::byte>>> outputs_;
  // From where to where.
  std::vector<std::pair<Bytes, std::byte*>> staged_outputs_;
  std::span<std::byte> staging_;
  Owned<cl_event> kernel_end_;
  int launches_ = 0;
  bool was_cancelled_ = false;
  bool has_landed_ = false;
  Refusal refusal_;
};

}  // namespace filldown::opencl
