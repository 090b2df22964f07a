#pragma once

namespace filldown::bench {

/// The bytes a second that a plain loop moves as it calculates `a*b+c/d-1.5` over 16M rows. It has
/// no tags and no checks, and is bound by memory. With 0 threads, it takes one for each core.
double measure_bandwidth(int threads, double seconds);

}  // namespace filldown::bench
