#include "opencl/flight.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/thread_pool.hpp"
#include "base/version_digest.hpp"

namespace filldown::opencl {
namespace {

// Drivers put smaller copies into the command itself.
constexpr std::size_t least_staged_bytes = 32 << 10;
constexpr std::uint64_t most_staging_bytes = 256 << 20;
// One thread's part of a copy.
constexpr std::size_t share_bytes = 128 << 10;

std::uintptr_t start_of(Bytes bytes) { return reinterpret_cast<std::uintptr_t>(bytes.data()); }

// To whole units, which never reach into another page.
Bytes widened(Bytes bytes, std::size_t unit) {
  if (unit <= 1) return bytes;
  const std::size_t before = start_of(bytes) % unit;
  return {bytes.data() - before, (before + bytes.size() + unit - 1) / unit * unit};
}

struct Input {
  int array;
  HostArray memory;
  Version version;

  std::uintptr_t start() const { return start_of(memory.input); }
};

// Inputs whose memory overlaps, and so one buffer. A column read at several row offsets is then
// sent once.
struct Extent {
  Bytes bytes;
  std::span<const Input> inputs;
};

// The first extent of some inputs that are in order.
Extent first_extent(std::span<const Input> inputs, std::size_t lending_unit) {
  Bytes bytes = inputs.front().memory.input;
  std::size_t count = 1;
  for (const Input& input : inputs.subspan(1)) {
    const Bytes reach = widened(bytes, lending_unit);
    if (input.start() >= start_of(reach) + reach.size()) break;
    const std::size_t end = input.start() - start_of(bytes) + input.memory.input.size();
    bytes = {bytes.data(), std::max(bytes.size(), end)};
    ++count;
  }
  return {bytes, inputs.first(count)};
}

Version version_of_extent(const Extent& extent) {
  VersionDigest digest;
  for (const Input& input : extent.inputs) {
    if (input.memory.input.size() == extent.bytes.size()) return input.version;
    digest.add(input.version).add(std::uint64_t{input.start() - start_of(extent.bytes)});
  }
  return digest.version();
}

}  // namespace

Flight::Flight(Context& context, const Work& work, RowSpan rows, std::span<Lease> fixed)
    : context_(context),
      work_(work),
      kernel_(work.kernel),
      lending_unit_(context.device.facts.lending_unit()),
      chunk_(work, rows),
      fixed_(fixed),
      channel_(context.borrow_channel()),
      arguments_(1 + kernel_.arrays.size()) {}

Flight::~Flight() {
  try {
    if (!has_landed_) channel_->queue.finish();
  } catch (const cl::Error&) {
    // A device that reports a fault has stopped all the same.
  }
}

void Flight::send_inputs() {
  if (lending_unit_ == 0) bind_fixed_inputs();
  bind_other_inputs();
  bind_outputs();
  arguments_[0] = send(chunk_.frame_bytes(), {}).block;
}

void Flight::launch(Executable& executable, RowSpan rows) {
  launch_ = executable.enqueue(channel_->queue, arguments_, rows.first, rows.count);
  launched_rows_ = rows.count;
}

// A buffer over host memory may be read into that same memory, which copies nothing.
void Flight::fetch_outputs() {
  for (auto& [block, home, is_lent, staged] : outputs_) {
    const std::span<std::byte> room = stage(home);
    staged = room;
    channel_->queue.enqueueReadBuffer(block->buffer, CL_FALSE, 0, home.size(),
                                      room.empty() ? home.data() : room.data());
    if (!is_lent) context_.totals.downloaded_bytes += home.size();
  }
  channel_->queue.flush();
}

// Only a wait for its event must report that a kernel failed as it ran.
std::pair<int, double> Flight::await_launch() {
  launch_.wait();
  const cl_ulong start = launch_.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  const cl_ulong end = std::max(start, launch_.getProfilingInfo<CL_PROFILING_COMMAND_END>());
  ++context_.totals.kernel_launches;
  context_.totals.kernel_nanoseconds += end - start;
  return {launched_rows_, static_cast<double>(end - start) * 1e-9};
}

void Flight::land() {
  channel_->queue.finish();
  has_landed_ = true;
  for (const Output& output : outputs_) copy(output.staged, output.home.data());
  chunk_.unpack_outputs();
  for (const auto& [block, version] : newcomers_) context_.memory.keep(block, version);
}

void Flight::bind_fixed_inputs() {
  for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
    if (!fixed_[i] && chunk_.is_fixed(i)) {
      const Version version = version_of(i);
      fixed_[i] = context_.memory.find(version);
      if (!fixed_[i]) fixed_[i] = send(chunk_.memory(i).input, version).block;
    }
    arguments_[1 + i] = fixed_[i];
  }
  // The next flight reads them from another queue.
  if (!newcomers_.empty()) channel_->queue.finish();
}

void Flight::bind_other_inputs() {
  std::vector<Input> inputs;
  for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
    if (kernel_.arrays[i].is_output() || (lending_unit_ == 0 && chunk_.is_fixed(i))) continue;
    const Version version = version_of(i);
    arguments_[1 + i] = context_.memory.find(version);
    if (arguments_[1 + i]) continue;
    const HostArray memory = chunk_.memory(i);
    if (!memory.input.empty()) inputs.push_back({i, memory, version});
  }
  std::ranges::sort(inputs, {}, &Input::start);
  for (std::span<const Input> rest = inputs; !rest.empty();) {
    const Extent extent = first_extent(rest, lending_unit_);
    const Version version = version_of_extent(extent);
    Place place = {context_.memory.find(version)};
    if (!place.block) place = send(extent.bytes, version);
    for (const Input& input : extent.inputs) {
      arguments_[1 + input.array] = place.block;
      const std::size_t offset = place.offset + (input.start() - start_of(extent.bytes));
      chunk_.set_offset(input.array, offset / input.memory.element_size);
    }
    rest = rest.subspan(extent.inputs.size());
  }
}

void Flight::bind_outputs() {
  for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
    if (!kernel_.arrays[i].is_output()) continue;
    Output& output = outputs_.emplace_back(Output{.home = chunk_.memory(i).output});
    // An output is never widened, for the driver may write back the whole of it.
    if (lending_unit_ > 0 && widened(output.home, lending_unit_).size() == output.home.size()) {
      output.block = lend(context_.handle, CL_MEM_WRITE_ONLY, output.home, *context_.loans);
    }
    output.is_lent = output.block != nullptr;
    if (!output.is_lent) {
      // What stays on the device is the input of a later kernel.
      const Version version = version_of(i);
      output.block = context_.memory.take(
          version.identity != 0 ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY, output.home.size());
      newcomers_.emplace_back(output.block, version);
    }
    arguments_[1 + i] = output.block;
  }
}

Flight::Place Flight::send(Bytes bytes, Version version) {
  if (bytes.empty()) return {};
  if (const Bytes whole = widened(bytes, lending_unit_); lending_unit_ > 0) {
    Lease loan = lend(context_.handle, CL_MEM_READ_ONLY, whole, *context_.loans);
    if (loan) return {std::move(loan), start_of(bytes) - start_of(whole)};
  }
  const Lease block = context_.memory.take(CL_MEM_READ_ONLY, bytes.size());
  newcomers_.emplace_back(block, version);
  const std::span<std::byte> room = stage(bytes);
  if (!room.empty()) copy(bytes, room.data());
  channel_->queue.enqueueWriteBuffer(block->buffer, CL_FALSE, 0, bytes.size(),
                                     room.empty() ? bytes.data() : room.data());
  // The bus then works while the next array is staged.
  if (!room.empty()) channel_->queue.flush();
  context_.totals.uploaded_bytes += bytes.size();
  return {block};
}

std::span<std::byte> Flight::stage(Bytes bytes) {
  if (lending_unit_ > 0 || bytes.size() < least_staged_bytes || context_.page_locked->hold(bytes)) {
    return {};
  }
  std::optional<PageLocked>& staging = channel_->staging;
  const std::uint64_t wanted = std::min(
      {std::bit_ceil(chunk_.bytes()), most_staging_bytes, context_.device.facts.max_buffer_bytes});
  if (staged_bytes_ == 0 && (!staging || staging->bytes().size() < wanted)) {
    try {
      staging.emplace(context_.handle, channel_->queue, wanted, *context_.page_locked);
    } catch (const cl::Error&) {
      // The system limits locked memory. The driver then stages the copy itself, more slowly.
    }
  }
  if (!staging || staged_bytes_ + bytes.size() > staging->bytes().size()) return {};
  context_.totals.staged_bytes += bytes.size();
  staged_bytes_ += bytes.size();
  return staging->bytes().subspan(staged_bytes_ - bytes.size(), bytes.size());
}

// One thread copies at a fraction of what the bus carries.
void Flight::copy(Bytes from, std::byte* to) const {
  work_.threads.for_each((from.size() + share_bytes - 1) / share_bytes, [&](std::size_t share) {
    const std::size_t start = share * share_bytes;
    std::memcpy(to + start, from.data() + start, std::min(share_bytes, from.size() - start));
  });
}

// What a device reads in place is never resident.
Version Flight::version_of(int array) const {
  return lending_unit_ == 0 ? chunk_.version(array) : Version{};
}

}  // namespace filldown::opencl
