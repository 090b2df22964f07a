// Measuring memory, by replacing the program's `operator new` and `operator delete`.
#pragma once

#include <cstdint>
#include <functional>

namespace filldown::bench {

/// How far the C++ heap rose above its level at the start while `work` ran, over all threads.
/// A device's buffers are not on that heap. One call at a time.
std::int64_t peak_heap_bytes(const std::function<void()>& work);

}  // namespace filldown::bench
