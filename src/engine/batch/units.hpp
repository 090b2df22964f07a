// Running the groups of a batch, once their order is known.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "engine/batch/overlay.hpp"
#include "engine/state.hpp"

namespace filldown::engine {

// Groups that are calculated as one: a component that reads itself, or else groups that share a
// plan, in their order.
struct Unit {
  std::span<const int> groups;
  bool is_cyclic = false;
};

class UnitRunner {
 public:
  // Borrows all four.
  UnitRunner(Call& call, Overlay& overlay, const Batch& batch, const order::Graph& graph);

  // Units that read none of each other's cells, and find none through INDIRECT or OFFSET. They run
  // side by side once the time spent says that the rest is worth it.
  void run_wave(std::span<const Unit> units);

  // A unit that may find cells as it runs, while no other does. Gives the areas of other groups
  // that must be calculated first, or none once it has ended.
  std::vector<Area> run_dynamic(const Unit& unit);

 private:
  struct Attempt {
    // Empty if its cells have to be walked.
    std::optional<Ending> ending;
    double seconds = 0;
    bool was_walked = false;
  };

  // Safe beside the attempts of other units.
  Attempt attempt(const Unit& unit);
  Ending walk(const Unit& unit);
  void finish(const Unit& unit, Attempt attempt);
  void place_arrays(int group);
  OverBudget refusal_for(const Unit& unit) const;
  void restart(int group);
  bool reads_failure(const Unit& unit) const;
  std::vector<int> unstored_in(const Unit& unit) const;

  Call& call_;
  Overlay& overlay_;
  const Batch& batch_;
  const order::Graph& graph_;
  // Of each group; empty unless some results need not be stored.
  std::vector<int> reader_counts_;
  bool has_failures_ = false;

  // Of groups that find cells as they run: how often each was put off, and the values that it held.
  std::map<int, int> delays_;
  std::map<int, std::vector<Value>> saved_;

  std::uint64_t cells_ = 0;
  std::uint64_t ended_cells_ = 0;
};

}  // namespace filldown::engine
