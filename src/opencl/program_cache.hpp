// From a kernel's source to something that can be launched: from memory, from disk, or by a build.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "opencl/binary_store.hpp"
#include "opencl/device.hpp"
#include "opencl/lru.hpp"

namespace filldown::opencl {

// All that a build needs. It owns its data.
struct Recipe {
  Recipe(const DeviceFacts& device, std::string kernel_name, const std::string& source);

  std::string_view source() const { return std::string_view(key).substr(source_start); }

  std::string kernel_name;
  // The device, its driver, the build options and the source.
  std::string key;
  std::size_t source_start;
  std::uint64_t hash;
};

// A kernel in its program.
struct Executable {
  explicit Executable(Recipe made_from) : recipe(std::move(made_from)) {}

  const Recipe recipe;
  // Held while it is built, so that equal requests share one build. Once `kernel` or `failure` is
  // set, the members that it guards never change.
  std::mutex build_mutex;
  // Shared by the kernels that were built together.
  std::shared_ptr<std::remove_pointer_t<cl_program>> program;
  Owned<cl_kernel> kernel;
  std::size_t max_group_size = 1;
  bool is_from_disk = false;
  Refusal failure;

  std::atomic<bool> has_run = false;
};

// An executable, and the text of its kernel function alone.
struct Wanted {
  Executable* executable;
  std::string_view kernel_text;
};

// Safe across threads.
class ProgramCache {
 public:
  ProgramCache(BinaryStore store, std::size_t capacity);

  // The one executable for a recipe. Does not wait, and builds nothing.
  std::shared_ptr<Executable> find(const Recipe& recipe);
  // Loads or builds it if nobody has. Source that the compiler rejects is not tried again.
  Refusal make_ready(Executable& executable, const Device& device);
  // Loads those that nobody has, or builds them as one program. If that fails they are left as
  // they were, for `make_ready` to try one by one.
  void build_together(std::vector<Wanted> wanted, const Device& device);
  // Saves the binary after the first launch, because some drivers finish compiling only then.
  void note_launch(Executable& executable) const;

  Counters counters() const;
  const BinaryStore& store() const { return store_; }

 private:
  bool load(Executable& executable, const Device& device);

  BinaryStore store_;
  Lru<Executable> executables_;
  std::atomic<std::uint64_t> built_ = 0;
  std::atomic<std::uint64_t> from_memory_ = 0;
  std::atomic<std::uint64_t> from_disk_ = 0;
};

}  // namespace filldown::opencl
