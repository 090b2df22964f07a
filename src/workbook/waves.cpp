#include "workbook/waves.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "workbook/dirty.hpp"
#include "workbook/store.hpp"
#include "workbook/walk.hpp"

namespace filldown::workbook {
namespace {

/// Bounds on the groups handled at once, for the sake of memory and of steady progress.
constexpr std::size_t max_side_by_side = 8192;
constexpr std::size_t max_fused = 64;

/// Calls `run(i)` for each i below `count`. What a group costs is hard to foretell, so other
/// threads join in only once the time spent says that the rest is worth starting them.
template <class Run>
void run_side_by_side(std::size_t count, std::int32_t threads, Run run) {
  constexpr double telling_milliseconds = 0.3;
  constexpr double worthwhile_milliseconds = 1;
  std::size_t done = 0;
  for (double spent = 0; done < count; spent += run(done++)) {
    if (threads == 1 || count - done == 1 || spent < telling_milliseconds) continue;
    const double rest = spent * static_cast<double>(count - done) / static_cast<double>(done);
    if (rest > worthwhile_milliseconds) break;
  }
  if (done == count) return;

  std::atomic<std::size_t> next = done;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) run(i);
  };
  const std::size_t wanted = threads > 0 ? threads : std::thread::hardware_concurrency();
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(wanted, count - done)) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

class WaveRunner {
 public:
  explicit WaveRunner(Pass& pass) : pass_(pass), walker_(pass) {}

  /// The order of groups that find cells through INDIRECT or OFFSET is not known beforehand. One
  /// that comes too early is put off, with its readers, until all the others are done.
  void run() {
    sweep();
    if (!std::exchange(any_put_off_, false)) return;
    may_put_off_ = false;
    sweep();
  }

 private:
  /// A dirty span of a node. `groups_`, `results_` and `outcomes_` run parallel to the pieces.
  struct Piece {
    const Node* node = nullptr;
    const Component* component = nullptr;
    Area span;
    /// Results go straight to the cells, unless the values there may have to be kept.
    bool in_place = false;
  };
  /// Pieces for one call of the engine.
  struct Batch {
    std::size_t first = 0;
    std::size_t count = 0;
    double milliseconds = 0;
  };

  void sweep() {
    const Component* previous = nullptr;
    for (const Component& component : pass_.schedule.components) {
      if (previous && (component.wave != previous->wave || component.fusible != previous->fusible ||
                       pieces_.size() >= (component.fusible ? max_fused : max_side_by_side))) {
        flush();
      }
      add(component);
      previous = &component;
    }
    flush();
  }

  void add(const Component& component) {
    const std::span<const Node* const> nodes = pass_.schedule.nodes_of(component);
    if (any_put_off_ &&
        std::ranges::any_of(nodes, [&](auto* node) { return reads_put_off(*node); })) {
      return put_off(component);
    }
    // Within a batch, only the first value of an array is seen.
    if (component.reads_itself && std::ranges::any_of(nodes, &Node::fills_more)) {
      for (const Node* node : nodes) for_walker_.push_back(node->area);
      return;
    }
    const std::size_t first = pieces_.size();
    for (const Node* node : nodes) {
      const bool in_place = !component.reads_itself && node->part == Part::plain &&
                            !node->runs_across() && !node->formula->is_volatile();
      for_each_span(pass_.pending, *node, [&](const Area& span) {
        pieces_.push_back({node, &component, span, in_place});
      });
    }
    if (pieces_.size() == first) return;
    if (batches_.empty() || !component.fusible) batches_.push_back({first});
    batches_.back().count += pieces_.size() - first;
  }

  bool reads_put_off(const Node& node) const {
    bool reads = false;
    for_each_read(*node.formula, node.area, [&](const Reference&, const Area& area) {
      reads = reads || put_off_.overlaps(area);
    });
    return reads;
  }

  void put_off(const Component& component) {
    for (const Node* node : pass_.schedule.nodes_of(component)) put_off_.insert(node->filled);
    any_put_off_ = true;
  }

  void flush() {
    prepare();
    run_side_by_side(batches_.size(), pass_.request.threads,
                     [&](std::size_t i) { return evaluate(batches_[i]); });
    // Storing a spill may move a column, so all lent memory is given back first.
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      if (!pieces_[i].in_place) continue;
      if (outcomes_[i].status == Status::done) intern_texts(pass_.contents.texts, results_[i]);
      pass_.contents.grid.close(pieces_[i].span);
    }
    for (const Batch& batch : batches_) finish(batch);
    pieces_.clear();
    batches_.clear();

    for (const Area& area : for_walker_) walker_.calculate(area);
    for_walker_.clear();

    // A failure in a fused batch skips the groups that read it. They go again, each by itself.
    for (const Component* component : std::exchange(skipped_, {})) {
      add(*component);
      flush();
    }
  }

  void prepare() {
    std::size_t spare_cells = 0;
    for (const Piece& piece : pieces_) spare_cells += piece.in_place ? 0 : cell_count(piece.span);
    spare_numbers_.resize(std::max(spare_cells, spare_numbers_.size()));
    spare_tags_.resize(spare_numbers_.size());

    groups_.clear();
    results_.clear();
    outcomes_.resize(pieces_.size());
    std::size_t used = 0;
    for (const Piece& piece : pieces_) {
      const std::size_t count = groups_.emplace_back(piece.node->group(piece.span)).count;
      if (piece.in_place) {
        results_.push_back(pass_.contents.grid.open(piece.span));
      } else {
        results_.push_back({std::span(spare_numbers_).subspan(used, count),
                            std::span(spare_tags_).subspan(used, count)});
        used += count;
      }
    }
  }

  /// Runs on any thread, and touches only what belongs to the batch.
  double evaluate(Batch& batch) {
    const Stopwatch stopwatch;
    const Request& request = pass_.request;
    if (batch.count == 1) {
      outcomes_[batch.first] = request.engine.evaluate(
          groups_[batch.first], pass_, results_[batch.first], request.recalculation);
    } else {
      std::ranges::move(
          request.engine.evaluate(std::span(groups_).subspan(batch.first, batch.count), pass_,
                                  std::span(results_).subspan(batch.first, batch.count),
                                  request.recalculation),
          &outcomes_[batch.first]);
    }
    return batch.milliseconds = stopwatch.milliseconds();
  }

  void finish(const Batch& batch) {
    const std::size_t end = batch.first + batch.count;
    double cells = 0;
    for (std::size_t i = batch.first; i < end; ++i) cells += groups_[i].count;
    for (std::size_t i = batch.first; i < end; ++i) {
      const Piece& piece = pieces_[i];
      if (outcomes_[i].status != Status::done) {
        recover(piece, outcomes_[i].status, piece.component == pieces_[batch.first].component);
        continue;
      }
      if (!piece.in_place) store_results(pass_.contents, piece.span, piece.node->part, results_[i]);
      pass_.pending.erase(piece.node->filled_by(piece.span));
      pass_.count(piece.span, outcomes_[i].backend);
      pass_.list(piece.span, std::move(outcomes_[i]),
                 batch.milliseconds * groups_[i].count / cells);
    }
  }

  void recover(const Piece& piece, Status status, bool leads_batch) {
    if (!leads_batch) {
      if (skipped_.empty() || skipped_.back() != piece.component)
        skipped_.push_back(piece.component);
    } else if (status == Status::needs_cells && may_put_off_) {
      put_off(*piece.component);
    } else {
      for_walker_.push_back(piece.span);
    }
  }

  Pass& pass_;
  Walker walker_;

  std::vector<Piece> pieces_;
  std::vector<Group> groups_;
  std::vector<Results> results_;
  std::vector<Outcome> outcomes_;
  std::vector<Batch> batches_;
  std::vector<double> spare_numbers_;
  std::vector<Tag> spare_tags_;

  std::vector<Area> for_walker_;
  std::vector<const Component*> skipped_;
  CellSet put_off_;
  bool any_put_off_ = false;
  bool may_put_off_ = true;
};

}  // namespace

void calculate_in_waves(Pass& pass) { WaveRunner(pass).run(); }

}  // namespace filldown::workbook
