#include "engine/batch/sequence.hpp"

#include <algorithm>

#include "engine/api/formula.hpp"
#include "engine/batch/policy.hpp"
#include "engine/batch/units.hpp"

namespace filldown::engine {
namespace {

// Components come out of the search each after all that it reads, and wait in a list until one of
// them has to run at once: what INDIRECT or OFFSET reads is known only by running, and may add
// edges to the search. A *wave* reads only earlier waves.
class Sequence {
 public:
  Sequence(Call& call, Overlay& overlay, const Batch& batch, order::Graph& graph)
      : batch_(batch),
        graph_(graph),
        backend_(call.recalculation.backend),
        runner_(call, overlay, batch, graph),
        vertices_(graph.size()) {}

  void run() {
    order::ComponentSearch search;
    // Groups that could share a plan come first, so that no other gets between them.
    for (int id = 0; id < batch_.size(); ++id) {
      if (batch_.groups[id].count > 1) search.search_from(id, *this);
    }
    for (int id = 0; id < batch_.size(); ++id) search.search_from(id, *this);
    run_waiting();
  }

  std::optional<int> next(int vertex) {
    const std::span<const int> named = graph_.targets(vertex);
    std::size_t& followed = vertices_[vertex].followed;
    if (followed < named.size()) return named[followed++];
    const auto found = found_.find(vertex);
    if (found == found_.end() || found->second.empty()) return std::nullopt;
    const int target = found->second.back();
    found->second.pop_back();
    return target;
  }

  bool close(std::span<const int> members, bool is_cyclic) {
    const std::size_t first = groups_.size();
    std::ranges::copy_if(members, std::back_inserter(groups_),
                         [&](int vertex) { return graph_.is_group(vertex); });
    const std::span<const int> groups = std::span(groups_).subspan(first);
    if (std::ranges::any_of(groups,
                            [&](int id) { return compiled(batch_.groups[id]).finds_cells; })) {
      const std::vector<int> own(groups.begin(), groups.end());
      groups_.resize(first);
      return run_now({own, is_cyclic}, members.front());
    }

    const bool may_fuse =
        !is_cyclic && !groups.empty() && is_fusible(batch_.groups[groups.front()], backend_);
    const bool fuses = may_fuse && is_open_ &&
                       can_fuse(batch_, unit_of(waiting_.back()).groups, batch_.groups[groups[0]]);
    int wave = fuses ? waiting_.back().wave : 0;
    bool reads_latest = false;
    for (const int vertex : members) {
      for (const int target : graph_.targets(vertex)) {
        const bool is_in_latest = is_open_ && vertices_[target].unit == units_made_;
        if (!fuses || !is_in_latest) wave = std::max(wave, vertices_[target].reader_wave);
        reads_latest |= is_in_latest;
      }
    }
    if (groups.empty()) {
      // The wave of a unit that grows may rise, which a junction would not pass on.
      is_open_ = is_open_ && !reads_latest;
      vertices_[members.front()].reader_wave = wave;
      return true;
    }

    if (!fuses) {
      waiting_.push_back({first, 0, is_cyclic});
      ++units_made_;
    }
    is_open_ = may_fuse;
    Waiting& unit = waiting_.back();
    unit.count += groups.size();
    unit.wave = wave;
    for (const int vertex : fuses ? unit_of(unit).groups : members) {
      vertices_[vertex].unit = units_made_;
      vertices_[vertex].reader_wave = wave + 1;
    }
    return true;
  }

 private:
  struct Vertex {
    std::size_t followed = 0;
    // The first wave in which what reads it can run.
    int reader_wave = 0;
    int unit = -1;
  };
  struct Waiting {
    // In `groups_`.
    std::size_t first;
    std::size_t count;
    bool is_cyclic;
    int wave = 0;
  };

  Unit unit_of(const Waiting& unit) const {
    return {std::span(groups_).subspan(unit.first, unit.count), unit.is_cyclic};
  }

  bool run_now(const Unit& unit, int root) {
    run_waiting();
    const std::vector<Area> needs = runner_.run_dynamic(unit);
    for (const Area& area : needs) graph_.append_targets(area, found_[root]);
    vertices_.resize(graph_.size());
    return needs.empty();
  }

  void run_waiting() {
    std::ranges::stable_sort(waiting_, {}, &Waiting::wave);
    std::vector<Unit> wave;
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
      wave.push_back(unit_of(waiting_[i]));
      if (i + 1 < waiting_.size() && waiting_[i + 1].wave == waiting_[i].wave) continue;
      runner_.run_wave(wave);
      wave.clear();
    }
    waiting_.clear();
    groups_.clear();
    is_open_ = false;
  }

  const Batch& batch_;
  order::Graph& graph_;
  Backend backend_;
  UnitRunner runner_;
  std::vector<Vertex> vertices_;
  // The edges that were found by running, and are yet to be followed.
  std::map<int, std::vector<int>> found_;
  std::vector<int> groups_;
  std::vector<Waiting> waiting_;
  int units_made_ = 0;
  // Whether more groups may join the latest unit.
  bool is_open_ = false;
};

}  // namespace

void run_in_sequence(Call& call, Overlay& overlay, const Batch& batch, order::Graph& graph) {
  Sequence(call, overlay, batch, graph).run();
}

}  // namespace filldown::engine
