#include "opencl/device.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace filldown::opencl {
namespace {

constexpr std::uint64_t most_default_budget = std::uint64_t{2} << 30;

// Zero if the driver does not say.
template <class T>
T fact(cl_device_id device, cl_device_info name) {
  T value = {};
  return clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

std::string text_fact(cl_device_id device, cl_device_info name) {
  return query_text([&](auto... rest) { return clGetDeviceInfo(device, name, rest...); });
}

std::string text_fact(cl_platform_id platform, cl_platform_info name) {
  return query_text([&](auto... rest) { return clGetPlatformInfo(platform, name, rest...); });
}

// The ids that `list(count, ids, &found)` gives; none if it fails.
template <class Id, class List>
std::vector<Id> ids_from(List list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (list(count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

// Why the device could not give the same bits as the CPU.
std::string problem_with(cl_device_id device) {
  if (fact<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) return "it is not available";
  if (fact<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "it has no compiler";
  // The text has the form "OpenCL C 1.1 Mesa".
  if (text_fact(device, CL_DEVICE_OPENCL_C_VERSION) < "OpenCL C 1.2") {
    return "its compiler is older than OpenCL C 1.2";
  }
  const auto doubles = fact<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG);
  if (doubles == 0) return "it has no double precision (fp64)";
  constexpr cl_device_fp_config exact =
      CL_FP_DENORM | CL_FP_FMA | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  if ((doubles & exact) != exact) return "its double precision is not all of IEEE 754";
  const bool little_endian = fact<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != CL_FALSE;
  if (little_endian != (std::endian::native == std::endian::little)) {
    return "its byte order is not the host's";
  }
  return {};
}

DeviceFacts describe(cl_platform_id platform, cl_device_id device) {
  const auto type = fact<cl_device_type>(device, CL_DEVICE_TYPE);
  const DeviceInfo info = {.name = text_fact(device, CL_DEVICE_NAME),
                           .platform = text_fact(platform, CL_PLATFORM_NAME),
                           .driver = text_fact(device, CL_DRIVER_VERSION),
                           .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
                           .memory_bytes = fact<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                           .problem = problem_with(device)};
  const std::size_t pointer_bytes = fact<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) == 32 ? 4 : 8;
  // One for each dimension, of which devices have three.
  const auto group_sizes = fact<std::array<std::size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return {.platform = platform,
          .id = device,
          .info = info,
          .fingerprint = info.name + "\n" + text_fact(device, CL_DEVICE_VERSION) + "\n" +
                         info.driver + "\n" + text_fact(platform, CL_PLATFORM_VERSION),
          .is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !info.is_gpu,
          .shares_host_memory = fact<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
          .max_buffer_bytes = fact<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .max_pointer_parameters =
              fact<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE) / pointer_bytes,
          .max_group_size = group_sizes[0]};
}

}  // namespace

std::vector<DeviceFacts> find_devices() {
  const DriverScope scope;
  std::vector<DeviceFacts> devices;
  for (cl_platform_id platform : ids_from<cl_platform_id>(clGetPlatformIDs)) {
    const auto list = [&](auto... rest) {
      return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...);
    };
    for (cl_device_id device : ids_from<cl_device_id>(list)) {
      devices.push_back(describe(platform, device));
    }
  }
  // A discrete GPU beats an integrated one, which claims the host's memory as its own.
  std::ranges::stable_sort(devices, std::greater(), [](const DeviceFacts& device) {
    return std::tuple(device.info.problem.empty(), device.info.is_gpu, !device.is_cpu,
                      !device.shares_host_memory, device.info.memory_bytes);
  });
  return devices;
}

Refusal Device::open(const DeviceFacts& chosen, std::optional<std::uint64_t> budget) {
  const DriverScope scope;
  facts = chosen;
  cl_int status = CL_SUCCESS;
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(facts.platform), 0};
  context.reset(clCreateContext(properties.data(), 1, &facts.id, nullptr, nullptr, &status));
  if (Refusal refusal = check(status, "clCreateContext")) return refusal;
  // Launches may need the other half.
  const std::uint64_t half = facts.info.memory_bytes / 2;
  memory = DeviceMemory(context.get(), std::min(budget.value_or(most_default_budget), half),
                        facts.max_buffer_bytes);
  for (Channel& channel : std::span(channels).first(facts.shares_host_memory ? 1 : 2)) {
    channel.queue.reset(clCreateCommandQueue(context.get(), facts.id, 0, &status));
    if (Refusal refusal = check(status, "clCreateCommandQueue")) return refusal;
  }
  return {};
}

}  // namespace filldown::opencl
