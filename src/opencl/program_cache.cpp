#include "opencl/program_cache.hpp"

#include "opencl/hash.hpp"

namespace filldown::opencl {
namespace {

// Without -w, some drivers print warnings.
constexpr const char* build_options = "-cl-std=CL1.2 -w";

cl_int build(cl_program program, const Device& device) {
  return clBuildProgram(program, 1, &device.facts.id, build_options, nullptr, nullptr);
}

Refusal adopt(Owned<cl_program> program, Executable& executable, const Device& device) {
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(
      clCreateKernel(program.get(), executable.recipe.kernel_name.c_str(), &status));
  if (Refusal refusal = check(status, "clCreateKernel")) return refusal;
  status = clGetKernelWorkGroupInfo(kernel.get(), device.facts.id, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof(std::size_t), &executable.max_group_size, nullptr);
  if (Refusal refusal = check(status, "clGetKernelWorkGroupInfo")) return refusal;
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

Refusal compile(Executable& executable, const Device& device) {
  const char* source = executable.recipe.source().data();
  const std::size_t size = executable.recipe.source().size();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(
      clCreateProgramWithSource(device.context.get(), 1, &source, &size, &status));
  if (Refusal refusal = check(status, "clCreateProgramWithSource")) return refusal;

  status = build(program.get(), device);
  Refusal refusal = check(status, "clBuildProgram");
  if (!refusal) return adopt(std::move(program), executable, device);
  refusal.build_log = query_text([&](auto... rest) {
    return clGetProgramBuildInfo(program.get(), device.facts.id, CL_PROGRAM_BUILD_LOG, rest...);
  });
  // Any other failure, such as a lack of memory, may pass.
  if (status == CL_BUILD_PROGRAM_FAILURE) executable.failure = refusal;
  return refusal;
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

ProgramCache::ProgramCache(const std::string& cache_folder, std::size_t capacity)
    : store_(cache_folder), executables_(capacity) {}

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
  const std::optional<std::string> binary = store_.load(executable.recipe.key);
  if (binary && load_binary(*binary, executable, device)) {
    executable.is_from_disk = true;
    ++from_disk_;
    return {};
  }
  if (Refusal refusal = compile(executable, device)) return refusal;
  ++built_;
  return {};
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
