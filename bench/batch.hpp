// A workload made ready for the engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/book.hpp"
#include "bench/workloads.hpp"
#include "filldown/engine.hpp"

namespace filldown::bench {

struct Size {
  int rows = 1'000'000;
  int window = 200;
};

struct Batch {
  Book book;
  std::vector<Group> groups;
  std::vector<Tokens> tokens;
  /// For each group, whether it adds or multiplies over a range, in an order that may differ from
  /// the general evaluator's.
  std::vector<bool> reduces;
  int rows = 0;
  std::size_t cells = 0;
  bool is_checked = true;
};

/// Compiles the formulas and generates the data. Rows that one sheet cannot hold are spread evenly
/// over several, each with its own data.
Expected<Batch> make_batch(const Workload& workload, Size size, std::uint64_t seed);

/// Whether the engine would take quadratic time over some group.
bool is_quadratic(const Batch& batch);

/// The memory for a batch's results.
class Output {
 public:
  /// With an engine, from `Engine::allocate`.
  explicit Output(const Batch& batch, Engine* engine = nullptr);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  std::span<Results> results() { return results_; }

 private:
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<Results> results_;
};

}  // namespace filldown::bench
