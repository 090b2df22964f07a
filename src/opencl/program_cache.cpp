#include "opencl/program_cache.hpp"

#include <algorithm>

#include "opencl/hash.hpp"
#include "opencl/library.hpp"

namespace filldown::opencl {
namespace {

// Without -w, some drivers print warnings.
constexpr const char* build_options = "-cl-std=CL1.2 -w";

using SharedProgram = decltype(Executable::program);

cl_int build(cl_program program, const Device& device) {
  return clBuildProgram(program, 1, &device.facts.id, build_options, nullptr, nullptr);
}

Refusal adopt(SharedProgram program, Executable& executable, const Device& device) {
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(
      clCreateKernel(program.get(), executable.recipe.kernel_name.c_str(), &status));
  if (Refusal refusal = check(status, "clCreateKernel")) return refusal;
  std::size_t max_group_size = 0;
  status = clGetKernelWorkGroupInfo(kernel.get(), device.facts.id, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof max_group_size, &max_group_size, nullptr);
  if (Refusal refusal = check(status, "clGetKernelWorkGroupInfo")) return refusal;
  executable.max_group_size = std::min(max_group_size, device.facts.max_group_size);
  executable.program = std::move(program);
  executable.kernel = std::move(kernel);
  return {};
}

bool load_binary(const std::string& binary, Executable& executable, const Device& device) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(clCreateProgramWithBinary(device.context.get(), 1, &device.facts.id,
                                                      &size, &bytes, nullptr, &status));
  return status == CL_SUCCESS && build(program.get(), device) == CL_SUCCESS &&
         !adopt(std::move(program), executable, device);
}

struct Compiled {
  SharedProgram program;
  Refusal refusal;
  // Any other failure may pass.
  bool is_rejected = false;
};

Compiled compile(std::string_view source, const Device& device) {
  const char* text = source.data();
  const std::size_t size = source.size();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(
      clCreateProgramWithSource(device.context.get(), 1, &text, &size, &status));
  if (Refusal refusal = check(status, "clCreateProgramWithSource")) return {.refusal = refusal};

  status = build(program.get(), device);
  Refusal refusal = check(status, "clBuildProgram");
  if (!refusal) return {std::move(program)};
  refusal.build_log = query_text([&](auto... rest) {
    return clGetProgramBuildInfo(program.get(), device.facts.id, CL_PROGRAM_BUILD_LOG, rest...);
  });
  // Drivers differ in how they reject a source: one whose assembler fails calls it a bad binary.
  const bool may_pass = status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
  return {.refusal = std::move(refusal), .is_rejected = !may_pass};
}

// Empty if the driver has none.
std::string binary_of(cl_program program) {
  std::size_t size = 0;
  cl_int status = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  if (status != CL_SUCCESS) return {};
  std::string binary(size, '\0');
  char* bytes = binary.data();
  status = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  return status == CL_SUCCESS ? binary : std::string();
}

}  // namespace

Recipe::Recipe(const DeviceFacts& device, std::string name, const std::string& source)
    : kernel_name(std::move(name)),
      key(device.fingerprint + "\n" + build_options + "\n" + source),
      source_start(key.size() - source.size()),
      hash(hash_of(key)) {}

ProgramCache::ProgramCache(BinaryStore store, std::size_t capacity)
    : store_(std::move(store)), executables_(capacity) {}

std::shared_ptr<Executable> ProgramCache::find(const Recipe& recipe) {
  return executables_.use(recipe.hash, [&](const std::shared_ptr<Executable>& kept) {
    return kept && kept->recipe.key == recipe.key ? kept : std::make_shared<Executable>(recipe);
  });
}

Refusal ProgramCache::make_ready(Executable& executable, const Device& device) {
  const std::scoped_lock lock(executable.build_mutex);
  if (executable.failure) return executable.failure;
  if (executable.kernel) {
    ++from_memory_;
    return {};
  }
  const DriverScope scope;
  if (load(executable, device)) return {};
  Compiled compiled = compile(executable.recipe.source(), device);
  if (compiled.is_rejected) executable.failure = compiled.refusal;
  if (compiled.refusal) return compiled.refusal;
  if (Refusal refusal = adopt(std::move(compiled.program), executable, device)) return refusal;
  ++built_;
  return {};
}

void ProgramCache::build_together(std::vector<Wanted> wanted, const Device& device) {
  // In one order, so that two threads cannot each hold what the other waits for.
  std::ranges::sort(wanted, {}, &Wanted::executable);
  const auto is_same = [](const Wanted& a, const Wanted& b) {
    return a.executable == b.executable;
  };
  wanted.erase(std::unique(wanted.begin(), wanted.end(), is_same), wanted.end());

  const DriverScope scope;
  std::vector<std::unique_lock<std::mutex>> locks;
  std::vector<Executable*> missing;
  std::string kernels;
  for (const auto& [executable, text] : wanted) {
    std::unique_lock lock(executable->build_mutex);
    if (executable->kernel || executable->failure || load(*executable, device)) continue;
    locks.push_back(std::move(lock));
    missing.push_back(executable);
    kernels.append(text).append("\n");
  }
  if (missing.size() < 2) return;
  const Expected<std::string> source = Library::embedded().link(kernels);
  const SharedProgram program = source ? compile(*source, device).program : nullptr;
  if (!program) return;
  for (Executable* executable : missing) adopt(program, *executable, device);
  ++built_;
}

bool ProgramCache::load(Executable& executable, const Device& device) {
  const std::optional<std::string> binary = store_.load(executable.recipe.key);
  if (!binary || !load_binary(*binary, executable, device)) return false;
  executable.is_from_disk = true;
  ++from_disk_;
  return true;
}

void ProgramCache::note_launch(Executable& executable) const {
  if (executable.has_run.exchange(true) || executable.is_from_disk || !store_.is_enabled()) return;
  const DriverScope scope;
  const std::string binary = binary_of(executable.program.get());
  if (!binary.empty()) store_.save(executable.recipe.key, binary);
}

Counters ProgramCache::counters() const {
  return {.programs_built = built_,
          .programs_from_memory = from_memory_,
          .programs_from_disk = from_disk_};
}

}  // namespace filldown::opencl
