// `find_readers`: a walk that calculates cells only to see what they ask for.

#include <numeric>

#include "engine/api/formula.hpp"
#include "eval/evaluator.hpp"
#include "eval/partial_reads.hpp"
#include "filldown/dependencies.hpp"
#include "order/cell_walk.hpp"

namespace filldown {
namespace {

using namespace order;

// The host's cells, of which only those count as calculated that are known to read nothing marked.
class ReaderSearch final : public CellCalculator, Cells {
 public:
  ReaderSearch(std::span<const Group> groups, std::span<const Area> areas, const Cells& host,
               const Recalculation& recalculation, const CellWalk& walk)
      : groups_(groups),
        host_(host),
        recalculation_(recalculation),
        walk_(walk),
        texts_(host.texts(), nullptr, nullptr, recalculation.now) {
    for (const Area& area : areas) marked_.insert(area, AreaIndex::direction_of(area));
  }

  bool attempt(Place place, std::vector<Area>& needs) override {
    const Group cell = part_of(groups_[place.group], place.index, 1);
    const Formula::Compiled& formula = engine::compiled(cell);
    bool may_read = formula.finds_cells;
    for_each_read(cell.formula, own_area(cell),
                  [&](const Area& area) { may_read |= !is_calculated(area); });
    if (!may_read || marked_.overlaps(own_area(cell))) return true;

    TextScope texts(texts_, formula.ast.dialect);
    eval::Evaluator evaluator(formula.ast, *this, texts, buffers_, recalculation_);
    reads_.start(true);
    evaluator.read_on_demand(reads_);
    ArrayResult ignored;
    evaluator.result(cell.first, ignored);
    if (!evaluator.needed()) return true;
    if (marked_.overlaps(*evaluator.needed())) {
      marked_.insert(found.emplace_back(filled_area(cell)), cell.direction);
    } else {
      needs.insert(needs.end(), reads_.also_needed.rbegin(), reads_.also_needed.rend());
      needs.push_back(*evaluator.needed());
    }
    return true;
  }
  bool store(Place /*place*/) override { return true; }

  // Whether a cycle has cells that are not marked, and one that names a marked cell.
  bool is_named_by(const Cycle& cycle, const Graph& graph) const {
    bool is_marked = true;
    bool names = false;
    for (const Area& area : cycle.areas) {
      for_each_cell(area, [&](Cell cell) {
        is_marked &= marked_.overlaps(area_of(cell));
        for_each_read(groups_[graph.index().id_at(cell)].formula, area_of(cell),
                      [&](const Area& read) { names |= marked_.overlaps(read); });
      });
    }
    return names && !is_marked;
  }

  std::vector<Area> found;

 private:
  Chunk chunk(Cell cell) const override { return host_.chunk(cell); }
  Chunk row_chunk(Cell cell) const override { return host_.row_chunk(cell); }
  Value lone_value(Cell cell) const override { return host_.lone_value(cell); }
  std::int32_t used_columns(std::int32_t sheet) const override { return host_.used_columns(sheet); }
  const TextTable* texts() const override { return host_.texts(); }
  const Resolver* resolver() const override { return host_.resolver(); }
  bool is_calculated(const Area& area) const override {
    return walk_.is_ready(area) && !marked_.overlaps(area);
  }

  std::span<const Group> groups_;
  const Cells& host_;
  const Recalculation& recalculation_;
  const CellWalk& walk_;
  TextSpace texts_;
  BufferPool buffers_;
  eval::PartialReads reads_;
  GroupCells marked_;
};

}  // namespace

std::vector<Area> find_readers(std::span<const Group> given, std::span<const Area> areas,
                               const Cells& cells, const Recalculation& recalculation) {
  Recalculation keeping = recalculation;
  keeping.cycles = Cycles::keep;
  // In this order, few cells have to be calculated just to learn which others come first.
  std::vector<Group> groups;
  for (const Components components{Graph(given)}; const int id : components.groups)
    groups.push_back(given[id]);
  const Graph graph(groups);
  std::vector<int> members(groups.size());
  std::iota(members.begin(), members.end(), 0);
  const std::vector<int> none_done(groups.size());
  std::vector<Area> marked(areas.begin(), areas.end());
  // A cell of a cycle reads all the others, and whatever they name.
  for (bool has_new_marks = !marked.empty(); has_new_marks;) {
    CellWalk walk(groups, graph, members, none_done, keeping);
    ReaderSearch search(groups, marked, cells, keeping, walk);
    walk.run(search);
    marked.insert(marked.end(), search.found.begin(), search.found.end());
    has_new_marks = false;
    for (const CellWalk::Found& each : std::move(walk).cycles()) {
      if (search.is_named_by(each.cycle, graph)) {
        marked.insert(marked.end(), each.cycle.areas.begin(), each.cycle.areas.end());
        has_new_marks = true;
      }
    }
  }
  marked.erase(marked.begin(), marked.begin() + std::ssize(areas));
  return marked;
}

}  // namespace filldown
