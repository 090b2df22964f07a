#include "opencl/launch.hpp"

#include <algorithm>
#include <bit>
#include <deque>

#include "opencl/flight.hpp"

namespace filldown::opencl {
namespace {

// A device that gets copies takes chunks of this size, so that one chunk's copies can overlap
// another's kernel, and so that all kernels find a resident column in the same pieces. So does
// any GPU, because a step that iterates can cost thousands of times what the pace counts for it.
constexpr int chunk_rows = 1 << 18;

int power_of_two_within(int count) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(count)));
}

class Run {
 public:
  Run(Device& device, const Executable& executable, const Work& work)
      : device_(device),
        executable_(executable),
        work_(work),
        pace_(device, executable, work),
        fixed_(work.kernel.arrays.size()) {}

  bool met_fault() const { return met_fault_; }

  Refusal run() {
    for (int first = 0; first < work_.arguments.rows;) {
      if (Refusal refusal = check_cancelled(work_)) return refusal;
      const RowSpan rows = {first, rows_that_fit(first)};
      if (rows.count == 0) return {"its ranges are too large for the device's memory"};
      if (Refusal refusal = fly(rows)) return refusal;
      first += rows.count;
    }
    return land_all_but(0);
  }

 private:
  // None if the inputs that every row reads leave too little room.
  int rows_that_fit(int first) const {
    const DeviceFacts& facts = device_.facts;
    // With all buffers within the limit for one, they fit the device however they are merged.
    std::uint64_t room = facts.max_buffer_bytes;
    int count = work_.arguments.rows - first;
    if (!facts.shares_host_memory) {
      room = std::min(room, facts.info.memory_bytes / (2 * device_.channels.size()));
    }
    if (!facts.shares_host_memory || facts.info.is_gpu) count = std::min(count, chunk_rows);
    if (bytes_of(work_, {first, count}) <= room) return count;
    if (bytes_of(work_, {first, 1}) > room / 2) return 0;
    while (bytes_of(work_, {first, count}) > room) count = power_of_two_within(count - 1);
    return count;
  }

  Refusal fly(RowSpan rows) {
    const bool overlaps = !device_.facts.shares_host_memory && rows.count < work_.arguments.rows;
    const std::size_t channels = overlaps ? device_.channels.size() : 1;
    if (Refusal refusal = land_all_but(channels - 1)) return refusal;
    Channel& channel = device_.channels.at(started_++ % channels);
    Flight& flight = flights_.emplace_back(device_, channel, work_, rows, fixed_);
    Refusal refusal = flight.start(executable_, pace_, overlaps);
    return flight.was_cancelled() ? refusal : noted(refusal);
  }

  Refusal land_all_but(std::size_t count) {
    for (; flights_.size() > count; flights_.pop_front()) {
      if (Refusal refusal = noted(flights_.front().land())) return refusal;
    }
    return {};
  }

  Refusal noted(Refusal refusal) {
    met_fault_ = met_fault_ || refusal;
    return refusal;
  }

  Device& device_;
  const Executable& executable_;
  const Work& work_;
  Pace pace_;
  std::vector<Lease> fixed_;
  std::deque<Flight> flights_;
  std::size_t started_ = 0;
  bool met_fault_ = false;
};

}  // namespace

Refusal launch(Device& device, const Executable& executable, const Work& work) {
  const std::scoped_lock lock(device.launch_mutex);
  if (device.must_forget.exchange(false)) device.memory.clear();
  Refusal refusal;
  bool met_fault = false;
  {
    Run run(device, executable, work);
    refusal = run.run();
    met_fault = run.met_fault();
  }
  if (met_fault) {
    // The device may have run out of memory, or lost what it held.
    device.memory.clear();
    ++device.faults_in_a_row;
  } else if (!refusal) {
    device.faults_in_a_row = 0;
  }
  device.memory.trim();
  return refusal;
}

}  // namespace filldown::opencl
