#include "bench/bandwidth.hpp"

#include <cstddef>
#include <thread>
#include <vector>

#include "bench/timing.hpp"

namespace filldown::bench {
namespace {

constexpr std::size_t rows = 16'000'000;

#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("default", "avx2", "avx512f")]]
#endif
void plain_loop(const double* a, const double* b, const double* c, const double* d,
                double* __restrict out, std::size_t first, std::size_t end) {
  for (std::size_t i = first; i < end; ++i) out[i] = a[i] * b[i] + c[i] / d[i] - 1.5;
}

}  // namespace

double measure_bandwidth(int threads, double seconds) {
  const std::size_t parts =
      threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::vector<double>> columns(5, std::vector<double>(rows, 3));
  const auto pass = [&] {
    std::vector<std::jthread> workers;
    workers.reserve(parts);
    for (std::size_t part = 0; part < parts; ++part) {
      workers.emplace_back(plain_loop, columns[0].data(), columns[1].data(), columns[2].data(),
                           columns[3].data(), columns[4].data(), rows * part / parts,
                           rows * (part + 1) / parts);
    }
  };
  const auto bytes = static_cast<double>(columns.size() * rows * sizeof(double));
  return bytes / time_repeatedly(pass, seconds).median;
}

}  // namespace filldown::bench
