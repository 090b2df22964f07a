// What stands behind `CompiledModel`.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "model/lanes.hpp"

namespace filldown {

// It would otherwise be exported with its class.
struct [[gnu::visibility("hidden")]] CompiledModel::State {
  explicit State(model::Request given) : request(std::move(given)) {}

  // Those that suit inputs of any type. They are compiled when they are first wanted.
  const model::Lanes& general_lanes();

  // They are kept between runs, since the first scenario of each may be the dearest.
  std::unique_ptr<Recalculator> take_recalculator();
  void give_back(std::unique_ptr<Recalculator> recalculator);

  const model::Request request;
  // Both are empty if every scenario is to take the slow way.
  std::optional<model::Slice> slice;
  // For inputs of the types that the sample has.
  std::optional<model::Lanes> lanes;

 private:
  std::once_flag has_general_;
  std::optional<model::Lanes> general_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Recalculator>> idle_;
};

}  // namespace filldown
