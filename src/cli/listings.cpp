// `devices`, `cache` and `functions`.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "calculation.hpp"
#include "commands.hpp"
#include "display.hpp"
#include "filldown/engine.hpp"
#include "json.hpp"

namespace filldown::cli {
namespace {

std::string table_cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '|') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

void print_markdown(const std::vector<FunctionInfo>& functions) {
  fmt::print(
      "# Functions\n\n"
      "Filldown has {}. The {} marked *device* can run in an OpenCL kernel; all run on the CPU.\n"
      "`filldown functions --markdown` writes this page.\n",
      count_of(functions.size(), "function"),
      std::ranges::count_if(functions, &FunctionInfo::device));
  std::map<std::string_view, std::vector<const FunctionInfo*>> families;
  for (const FunctionInfo& function : functions) families[function.family].push_back(&function);
  for (const auto& [family, members] : families) {
    fmt::print("\n## {}\n\n| Function | Runs on | Result |\n|---|---|---|\n", family);
    for (const FunctionInfo* function : members) {
      fmt::print("| `{}` | {} | {} |\n", table_cell(function->signature),
                 function->device ? "device" : "host", table_cell(function->summary));
    }
  }
}

}  // namespace

Exit run_devices(const Arguments& arguments) {
  const std::vector<DeviceInfo> devices = make_engine(arguments).devices();
  if (devices.empty()) fmt::print("There is no OpenCL device. Formulas run on the CPU.\n");
  for (const DeviceInfo& device : devices) {
    fmt::print("{}{}\n  {}, {} MiB; {}, driver {}\n", device.name,
               device.selected ? " (selected)" : "", device.is_gpu ? "GPU" : "CPU",
               device.memory_bytes >> 20, device.platform, device.driver);
    if (!device.problem.empty()) fmt::print("  not usable: {}\n", device.problem);
  }
  return Exit::done;
}

Exit run_cache(const Arguments& arguments) {
  Engine engine = make_engine(arguments);
  if (arguments.clear) engine.clear_cache();
  const CacheUsage usage = engine.cache_usage();
  if (usage.folder.empty()) {
    fmt::print("There is no cache folder.\n");
    return Exit::done;
  }
  fmt::print("{}: {}, {}\n", one_line(usage.folder), count_of(usage.files, "file"),
             count_of(usage.bytes, "byte"));
  return arguments.clear && usage.files > 0 ? fail("some files could not be removed") : Exit::done;
}

Exit run_functions(const Arguments& arguments) {
  const std::vector<FunctionInfo> functions = list_functions();
  if (arguments.json) {
    fmt::print("{}", functions_json(functions));
  } else if (arguments.markdown) {
    print_markdown(functions);
  } else {
    for (const FunctionInfo& function : functions) {
      fmt::print("{:6}  {}  {}\n", function.device ? "device" : "host", function.signature,
                 function.summary);
    }
  }
  return Exit::done;
}

}  // namespace filldown::cli
