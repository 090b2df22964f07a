// The slow way for a host that has none of its own: set the inputs, and calculate the groups.
#pragma once

#include <optional>
#include <vector>

#include "filldown/model.hpp"
#include "model/patch.hpp"

namespace filldown::model {

// What a host asked to have compiled.
struct Request {
  Engine::State& engine;
  // With no input among their cells.
  std::vector<Group> groups;
  const Cells& cells;
  std::vector<Cell> inputs;
  std::vector<Cell> outputs;
  ModelOptions options;
};

class AsBatch final : public Recalculator {
 public:
  // Borrows the request.
  explicit AsBatch(const Request& request) : request_(request) {}

  Result recalculate(std::span<const Value> inputs, const TextTable* texts, std::uint64_t seed,
                     std::uint64_t number) override;

  // Of the latest scenario.
  const Cells& cells() const { return *cells_; }
  // Each spill is a group of its own, with the cells that it came to fill.
  std::span<const Group> groups() const { return groups_; }
  std::span<const Outcome> outcomes() const { return outcomes_; }
  std::span<const Results> results() const { return results_; }

 private:
  void calculate(const Recalculation& recalculation);
  void note_spills();
  void store(const Group& group, const Results& results);
  // False if a spill has changed its size, so that its readers may have seen the wrong cells.
  bool adopt_spills();
  bool are_outputs_settled(const Recalculation& recalculation) const;

  const Request& request_;
  std::optional<Patch> cells_;
  std::vector<Group> groups_;
  std::vector<Outcome> outcomes_;
  std::vector<double> numbers_;
  std::vector<Tag> tags_;
  std::vector<Results> results_;
  std::vector<Value> outputs_;
  std::vector<Warning> warnings_;
};

}  // namespace filldown::model
