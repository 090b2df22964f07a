#include "workbook/schedule.hpp"

#include <algorithm>
#include <utility>

#include "workbook/graph.hpp"

namespace filldown::workbook {
namespace {

using Vertex = Graph::Vertex;

/// Shorter groups gain less from fusion than from running side by side.
constexpr std::int32_t min_fusible_rows = 1024;

/// Arrays and volatile formulas may need the host between one group and the next.
bool is_fusible(const Node* node) {
  return node->area.rows >= min_fusible_rows && node->part == Part::plain &&
         !node->formula->is_volatile();
}

/// Tarjan's algorithm, with a stack of its own. It finishes a component after all that it reads.
class ComponentFinder {
 public:
  ComponentFinder(const Graph& graph, Schedule& schedule)
      : graph_(graph), schedule_(schedule), marks_(graph.size()) {}

  void search_from(Vertex root) {
    if (marks_[root].low == unseen) enter(root);
    while (!path_.empty()) {
      Step& step = path_.back();
      const std::span<const Vertex> targets = graph_.targets(step.vertex);
      std::int32_t& low = marks_[step.vertex].low;
      if (step.next_target == targets.size()) {
        if (low == step.position) finish(step.position);
        path_.pop_back();
      } else if (const Vertex target = targets[step.next_target]; marks_[target].low == unseen) {
        enter(target);
      } else {
        low = std::min(low, marks_[target].low);
        ++step.next_target;
      }
    }
  }

 private:
  static constexpr std::int32_t unseen = -1;
  static constexpr std::int32_t finished = INT32_MAX;

  struct Mark {
    /// While the vertex is in `open_`: the lowest position there that it is known to reach.
    std::int32_t low = unseen;
    /// Once finished: the first waves in which any reader, and a fusible one, can run.
    std::int32_t reader_wave = 0;
    std::int32_t fusible_reader_wave = 0;
  };
  struct Step {
    Vertex vertex = 0;
    std::int32_t position = 0;
    std::size_t next_target = 0;
  };

  void enter(Vertex vertex) {
    marks_[vertex].low = static_cast<std::int32_t>(open_.size());
    path_.push_back({vertex, marks_[vertex].low});
    open_.push_back(vertex);
  }

  void finish(std::int32_t position) {
    const std::span<const Vertex> vertices = std::span(open_).subspan(position);
    const std::vector<Node>& nodes = schedule_.layout.nodes;
    Component component{.first = static_cast<std::int32_t>(schedule_.members.size())};
    for (const Vertex vertex : vertices) {
      if (vertex < std::ssize(nodes)) schedule_.members.push_back(&nodes[vertex]);
    }
    component.count = static_cast<std::int32_t>(schedule_.members.size()) - component.first;
    const bool is_junction = component.count == 0;
    component.fusible =
        !is_junction && std::ranges::all_of(schedule_.nodes_of(component), is_fusible);

    for (const Vertex vertex : vertices) {
      for (const Vertex target : graph_.targets(vertex)) {
        const Mark& mark = marks_[target];
        component.reads_itself |= mark.low != finished;
        component.wave = std::max(component.wave,
                                  component.fusible ? mark.fusible_reader_wave : mark.reader_wave);
      }
    }
    const std::int32_t next_wave = component.wave + (is_junction ? 0 : 1);
    for (const Vertex vertex : vertices) {
      marks_[vertex] = {finished, next_wave, component.fusible ? component.wave : next_wave};
    }
    if (!is_junction) schedule_.components.push_back(component);
    open_.resize(position);
  }

  const Graph& graph_;
  Schedule& schedule_;
  std::vector<Mark> marks_;
  std::vector<Vertex> open_;
  std::vector<Step> path_;
};

}  // namespace

Schedule make_schedule(Layout layout) {
  const Graph graph = find_dependencies(layout);
  Schedule schedule{std::move(layout)};
  ComponentFinder finder(graph, schedule);
  for (NodeId node = 0; node < std::ssize(schedule.layout.nodes); ++node) finder.search_from(node);
  std::ranges::stable_sort(schedule.components, {}, [](const Component& component) {
    return std::pair(component.wave, component.fusible);
  });
  return schedule;
}

}  // namespace filldown::workbook
