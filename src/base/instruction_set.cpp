#include "base/instruction_set.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace filldown {
namespace {

InstructionSet supported() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    return InstructionSet::baseline;
  }
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
  return InstructionSet::baseline;
#endif
}

}  // namespace

InstructionSet best_instruction_set() {
  const char* setting = std::getenv("FILLDOWN_INSTRUCTION_SET");
  const std::string_view limit = setting != nullptr ? setting : "";
  if (limit == "baseline") return InstructionSet::baseline;
  return limit == "avx2" ? std::min(supported(), InstructionSet::avx2) : supported();
}

}  // namespace filldown
