#pragma once

#include <cstdint>

namespace filldown {

// The vector loops are compiled once for each. All give the same bits.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

// The best that this processor has, or a lesser one named by the environment variable
// FILLDOWN_INSTRUCTION_SET.
InstructionSet best_instruction_set();

}  // namespace filldown
