#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "plan/ir/stage.hpp"

namespace filldown::engine {

// What may run on either back end: a plan, or a model. Safe across threads.
class Contender {
 public:
  virtual ~Contender() = default;

  // All that it runs on the CPU, and those of its stages on a device that are kernels.
  virtual std::vector<const plan::Stage*> cpu_stages() const = 0;
  virtual std::vector<const plan::Stage*> kernel_stages() const = 0;
  // For people.
  virtual std::string title() const = 0;

  // Kept here by Tiering: its signature, or 0 until one is needed, and the most rows that have
  // lately taken less time than a launch.
  mutable std::atomic<std::uint64_t> signature = 0;
  mutable std::atomic<int> quick_rows = 0;
};

using Contenders = std::vector<std::shared_ptr<const Contender>>;

}  // namespace filldown::engine
