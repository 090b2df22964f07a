#include "mock.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace filldown::mock {
namespace {

// The loader's interface has no room for state.
constinit Tally counts;
constinit cl_icd_dispatch driver = {};
constinit cl_icd_dispatch layer = {};
constinit std::atomic<std::uint64_t> buffer_bytes = 0;

// The host memory behind the buffers that were made over some.
class Loans {
 public:
  bool overlap(cl_context context, std::span<const char> bytes) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(loans_, [&](const auto& loan) {
      const auto& [owner, lent] = loan.second;
      return owner == context && std::less()(lent.data(), bytes.data() + bytes.size()) &&
             std::less()(bytes.data(), lent.data() + lent.size());
    });
  }
  void add(cl_mem buffer, cl_context context, std::span<const char> bytes) {
    const std::scoped_lock lock(mutex_);
    loans_[buffer] = {context, bytes};
  }
  void remove(cl_mem buffer) {
    const std::scoped_lock lock(mutex_);
    loans_.erase(buffer);
  }

 private:
  std::mutex mutex_;
  std::map<cl_mem, std::pair<cl_context, std::span<const char>>> loans_;
};

// Never destroyed, because an engine with static lifetime releases its buffers late.
Loans& loans() {
  static Loans& all = *new Loans;
  return all;
}

std::string_view setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_integrated() { return setting("FILLDOWN_MOCK_GPU") == "integrated"; }
bool is_gpu() { return setting("FILLDOWN_MOCK_GPU") == "1" || is_integrated(); }
bool breaks_builds() { return setting("FILLDOWN_MOCK_BREAK_BUILDS") == "1"; }

bool must_fail(std::string_view call) {
  if (call == setting("FILLDOWN_MOCK_CRASH_CALL")) std::_Exit(EXIT_FAILURE);
  return std::to_string(++counts.calls) == setting("FILLDOWN_MOCK_FAIL_NTH") ||
         call == setting("FILLDOWN_MOCK_FAIL_CALL");
}

std::nullptr_t refuse(cl_int reason, cl_int* status) {
  if (status != nullptr) *status = reason;
  return nullptr;
}

cl_int answer_bytes(const void* bytes, std::size_t size, std::size_t room, void* out,
                    std::size_t* needed) {
  if (out != nullptr && room < size) return CL_INVALID_VALUE;
  if (out != nullptr) std::memcpy(out, bytes, size);
  if (needed != nullptr) *needed = size;
  return CL_SUCCESS;
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t room, void* out,
                   std::size_t* needed) {
  const auto answer = [&](const auto& value) {
    return answer_bytes(&value, sizeof value, room, out, needed);
  };
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG && setting("FILLDOWN_MOCK_NO_FP64") == "1") {
    return answer(cl_device_fp_config{0});
  }
  if (name == CL_DEVICE_OPENCL_C_VERSION && setting("FILLDOWN_MOCK_OLD_COMPILER") == "1") {
    return answer("OpenCL C 1.1 Mock");
  }
  if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && is_integrated()) {
    return answer(std::array<std::size_t, 3>{max_group_size, 1, 1});
  }
  const std::string_view version = setting("FILLDOWN_MOCK_DRIVER");
  if (name == CL_DRIVER_VERSION && !version.empty()) {
    return answer_bytes(version.data(), version.size() + 1, room, out, needed);
  }
  switch (is_gpu() ? name : 0) {
    case CL_DEVICE_NAME: return answer("Mock GPU");
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer(cl_bool{is_integrated()});
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(max_buffer_bytes);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return answer(max_parameter_bytes);
    default: return driver.clGetDeviceInfo(device, name, room, out, needed);
  }
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                          cl_int* status) {
  if (properties == nullptr || properties[0] != CL_CONTEXT_PLATFORM) {
    return refuse(CL_INVALID_PLATFORM, status);
  }
  return driver.clCreateContext(properties, count, devices, notify, data, status);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* status) {
  const std::size_t on_device = (flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? 0 : size;
  const std::span lent(static_cast<const char*>(host),
                       (flags & CL_MEM_USE_HOST_PTR) != 0 ? size : 0);
  if (!lent.empty() && loans().overlap(context, lent)) return refuse(CL_INVALID_HOST_PTR, status);
  std::vector<char> rubbish;
  if (is_gpu()) {
    if (size > max_buffer_bytes) return refuse(CL_INVALID_BUFFER_SIZE, status);
    // Engines on other threads may have buffers too; a real device would be no kinder.
    if (buffer_bytes + on_device > memory_bytes)
      return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
    // A GPU's new memory holds what was there before, and it may work on a copy of the host's.
    if (host == nullptr) rubbish.assign(size, '\xa5');
    if (host == nullptr) host = rubbish.data();
    flags = (flags & ~cl_mem_flags{CL_MEM_USE_HOST_PTR}) | CL_MEM_COPY_HOST_PTR;
  }
  cl_mem buffer = driver.clCreateBuffer(context, flags, size, host, status);
  if (buffer == nullptr) return nullptr;
  buffer_bytes += on_device;
  ++counts.buffers_made;
  if ((flags & CL_MEM_READ_WRITE) != 0) ++counts.read_write_buffers_made;
  if (!lent.empty()) loans().add(buffer, context, lent);
  return buffer;
}

cl_int release_buffer(cl_mem buffer) {
  std::size_t size = 0;
  driver.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
  cl_mem_flags flags = 0;
  driver.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  if ((flags & CL_MEM_ALLOC_HOST_PTR) == 0) buffer_bytes -= size;
  loans().remove(buffer);
  return driver.clReleaseMemObject(buffer);
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset,
                    std::size_t size, const void* bytes, cl_uint waits, const cl_event* after,
                    cl_event* done) {
  counts.uploaded_bytes += static_cast<std::int64_t>(size);
  return driver.clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, bytes, waits, after,
                                     done);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset,
                   std::size_t size, void* bytes, cl_uint waits, const cl_event* after,
                   cl_event* done) {
  const bool flushes = setting("FILLDOWN_MOCK_FLUSH_DENORMALS") == "1" && size % 8 == 0;
  const cl_int status = driver.clEnqueueReadBuffer(queue, buffer, flushes ? CL_TRUE : blocks,
                                                   offset, size, bytes, waits, after, done);
  for (double& x : std::span(static_cast<double*>(bytes), flushes ? size / 8 : 0)) {
    if (std::fpclassify(x) == FP_SUBNORMAL) x = 0;
  }
  return status;
}

cl_int run_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                  const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                  cl_uint waits, const cl_event* after, cl_event* done) {
  if (is_integrated() && local != nullptr && *local > max_group_size) {
    return CL_INVALID_WORK_ITEM_SIZE;
  }
  const cl_int status = driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                      local, waits, after, done);
  if (status == CL_SUCCESS && done != nullptr) ++counts.live_handles;
  return status;
}

cl_program from_source(cl_context context, cl_uint count, const char** texts,
                       const std::size_t* sizes, cl_int* status) {
  std::string source = breaks_builds() ? "damaged_by_the_mock x;\n" : "";
  for (cl_uint i = 0; i < count; ++i) {
    source.append(texts[i], sizes != nullptr && sizes[i] > 0 ? sizes[i] : std::strlen(texts[i]));
  }
  constexpr std::string_view off = "FP_CONTRACT OFF";
  if (setting("FILLDOWN_MOCK_CONTRACT") == "1") {
    source.replace(source.find(off), off.size(), "FP_CONTRACT ON");
  }
  const char* text = source.c_str();
  return driver.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_program from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                       const std::size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                       cl_int* status) {
  if (breaks_builds()) return refuse(CL_INVALID_BINARY, status);
  return driver.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses,
                                          status);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  ++counts.builds;
  const cl_int status = driver.clBuildProgram(program, count, devices, options, notify, data);
  return status == CL_BUILD_PROGRAM_FAILURE && is_gpu() ? CL_INVALID_BINARY : status;
}

// Each parameter is taken to be as large as a pointer.
cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  if (is_gpu() && (index + 1) * sizeof(cl_mem) > max_parameter_bytes) return CL_OUT_OF_RESOURCES;
  return driver.clSetKernelArg(kernel, index, size, value);
}

// Puts into the layer a function that counts the call, may fail it, and otherwise calls `next`. A
// call that gives a handle has its status last.
template <auto Entry, class Out, class... In>
void wrap(std::string_view name, Out (*next)(In...)) {
  static const std::pair call(name, next);
  layer.*Entry = [](In... in) -> Out {
    if constexpr (std::is_pointer_v<Out>) {
      cl_int* const status = std::get<sizeof...(In) - 1>(std::tuple(in...));
      Out handle = must_fail(call.first) ? refuse(CL_OUT_OF_RESOURCES, status) : call.second(in...);
      if (handle != nullptr) ++counts.live_handles;
      return handle;
    } else if (call.first.starts_with("clRelease") || call.first.starts_with("clEnqueueUnmap")) {
      --counts.live_handles;
      return call.second(in...);
    } else if (call.first == "clFinish") {
      // A device that reports a fault has stopped all the same.
      const cl_int status = call.second(in...);
      return must_fail(call.first) ? CL_OUT_OF_RESOURCES : status;
    } else {
      return must_fail(call.first) ? CL_OUT_OF_RESOURCES : call.second(in...);
    }
  };
}

void fill_layer() {
  layer = driver;
#define REPLACE(call, next) wrap<&cl_icd_dispatch::call>(#call, next)
#define WATCH(call) REPLACE(call, driver.call)
  REPLACE(clGetDeviceInfo, device_info);
  REPLACE(clCreateContext, create_context);
  REPLACE(clCreateBuffer, create_buffer);
  REPLACE(clReleaseMemObject, release_buffer);
  REPLACE(clEnqueueWriteBuffer, write_buffer);
  REPLACE(clCreateProgramWithSource, from_source);
  REPLACE(clCreateProgramWithBinary, from_binary);
  REPLACE(clBuildProgram, build);
  REPLACE(clSetKernelArg, set_argument);
  REPLACE(clEnqueueNDRangeKernel, run_kernel);
  REPLACE(clEnqueueReadBuffer, read_buffer);
  WATCH(clGetPlatformIDs);
  WATCH(clGetPlatformInfo);
  WATCH(clGetDeviceIDs);
  WATCH(clCreateCommandQueue);
  WATCH(clCreateKernel);
  WATCH(clGetKernelWorkGroupInfo);
  WATCH(clGetProgramInfo);
  WATCH(clGetProgramBuildInfo);
  WATCH(clEnqueueMapBuffer);
  WATCH(clEnqueueUnmapMemObject);
  WATCH(clFlush);
  WATCH(clWaitForEvents);
  WATCH(clFinish);
  WATCH(clReleaseContext);
  WATCH(clReleaseCommandQueue);
  WATCH(clReleaseProgram);
  WATCH(clReleaseKernel);
  WATCH(clReleaseEvent);
#undef WATCH
#undef REPLACE
}

}  // namespace

Tally& tally() { return counts; }

}  // namespace filldown::mock

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* out, size_t* needed) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  return filldown::mock::answer_bytes(&version, sizeof version, room, out, needed);
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  using namespace filldown::mock;
  *own_entries = std::min<cl_uint>(entries, sizeof driver / sizeof(void*));
  std::memcpy(&driver, target, *own_entries * sizeof(void*));
  fill_layer();
  *own = &layer;
  return CL_SUCCESS;
}
