#include "plan/passes/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "plan/ir/calls.hpp"
#include "plan/ir/shape.hpp"

namespace filldown::plan {
namespace {

// Build times grow faster than kernels do.
constexpr int most_kernel_steps = 500;
// A device need take only 128 parameters. An input or a result is two of them, and this leaves room
// for the arrays of texts and for values that later stages read.
constexpr std::size_t most_kernel_columns = 48;

// Work runs in rounds of three levels.
enum Level { node_level, host_level, device_level, levels_per_round };

// After all others.
constexpr int recurrent_level = (1 << 28) * levels_per_round + host_level;

bool fits_device(const Graph& graph, const Node& node) {
  if (node.is_recurrent) return false;
  if (const auto* call = node.as<op::Call>()) {
    const auto constant_at = [&](int i) { return graph.constant_of(node.operands[i]); };
    return call->function->on_device &&
           !may_match_regex(*call->function, graph.dialect(), graph.types_of(node.operands),
                            constant_at);
  }
  return node.as<op::General>() == nullptr;
}

// How full the kernel of one level is.
struct KernelLoad {
  int steps = 0;
  std::set<NodeId> columns;

  bool take(const Operands& its_columns) {
    const auto is_new = [&](NodeId id) { return !columns.contains(id); };
    const std::size_t total = columns.size() + std::ranges::count_if(its_columns, is_new);
    if (steps == most_kernel_steps || (steps > 0 && total > most_kernel_columns)) return false;
    ++steps;
    columns.insert(its_columns.begin(), its_columns.end());
    return true;
  }
};

// The level at which each node is ready.
std::vector<int> assign_levels(const Graph& graph, Target target) {
  std::vector<int> levels(graph.size());
  std::map<int, KernelLoad> loads;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    int& level = levels[id];
    if (node.is_recurrent) {
      level = recurrent_level;
      continue;
    }
    for (const NodeId operand : node.operands) level = std::max(level, levels[operand]);
    const bool in_kernel = is_step(node) && target == Target::device && fits_device(graph, node);
    const int wanted = in_kernel ? device_level : is_step(node) ? host_level : node_level;
    level += (wanted - level % levels_per_round + levels_per_round) % levels_per_round;
    const auto columns = [&] {
      Operands read_or_written;
      for (const NodeId operand : node.operands) {
        const bool is_uniform = graph[operand].is_invariant && graph[operand].type != TagSet::none;
        if (!is_uniform && levels[operand] < level) read_or_written.push_back(operand);
      }
      if (std::ranges::count(graph.results, id) > 0) read_or_written.push_back(id);
      return read_or_written;
    };
    while (in_kernel && !loads[level].take(columns())) level += levels_per_round;
  }
  return levels;
}

class StageBuilder {
 public:
  StageBuilder(const Graph& graph, Target target) : graph_(graph), target_(target) {
    task_.stage = {
        .identity = next_stage_identity(), .dialect = graph.dialect(), .fits_device = true};
  }

  void calculate(NodeId id) {
    const Node& node = graph_[id];
    Step step = {.kind = StepKind::select, .type = node.type};
    for (const NodeId operand : node.operands) step.operands.push_back(step_for(operand));
    if (const auto* call = node.as<op::Call>()) {
      step.kind = StepKind::call;
      step.function = call->function;
    } else if (node.as<op::General>() != nullptr) {
      step.kind = StepKind::general;
      step.slot = slot_in(task_.generals, id);
    }
    task_.stage.fits_device = task_.stage.fits_device && fits_device(graph_, node);
    steps_[id] = append(std::move(step));
  }

  // The whole stage, from the nodes of one loop.
  void loop(std::span<const NodeId> nodes) {
    const Node& first = graph_[nodes.front()];
    Stage stage = *first.as<op::Loop>()->stage;
    std::vector<Step> inputs;
    for (const NodeId operand : first.operands) {
      // Its rows are not the group's.
      const bool is_position = graph_[operand].as<op::Position>() != nullptr;
      inputs.push_back(is_position
                           ? Step{StepKind::column, TagSet::number, slot_in(task_.columns, operand)}
                           : input(operand));
    }
    for (Step& step : stage.steps) {
      if (step.kind != StepKind::column) continue;
      const TagSet type = step.type;
      step = inputs[step.slot];
      step.type = type;
      if (step.kind == StepKind::uniform) step.slot += loop_bounds;
    }
    const std::vector<int> outputs = std::exchange(stage.outputs, {});
    const std::vector<Carry> carries = std::exchange(stage.carries, {});
    for (const NodeId id : nodes) {
      stage.outputs.push_back(outputs[graph_[id].as<op::Loop>()->output]);
      stage.carries.push_back(carries[graph_[id].as<op::Loop>()->output]);
      task_.outputs.push_back({id});
    }
    stage.identity = task_.stage.identity;
    task_.stage = std::move(stage);
  }

  void store(const StageTask::Output& output) {
    task_.stage.outputs.push_back(step_for(output.node));
    task_.outputs.push_back(output);
  }

  void finish(int member) {
    task_.members.push_back(member);
    if (target_ != Target::device) return;
    const Member& group = graph_.subject().members[member];
    std::string& title = task_.stage.title;
    title += (title.empty() ? "=" : "\n=") + to_text(*group.ast, group.ast->root, group.first);
  }

  StageTask task() && { return std::move(task_); }

 private:
  static int slot_in(std::vector<NodeId>& slots, NodeId id) {
    slots.push_back(id);
    return static_cast<int>(slots.size()) - 1;
  }

  int append(Step step) {
    task_.stage.steps.push_back(std::move(step));
    return static_cast<int>(task_.stage.steps.size()) - 1;
  }

  int step_for(NodeId id) {
    if (const auto found = steps_.find(id); found != steps_.end()) return found->second;
    const int step = append(input(id));
    // Each use of a constant gets its own argument, so that A*2+2 and A*2+3 share a kernel.
    if (target_ == Target::cpu || graph_[id].as<op::Constant>() == nullptr) steps_[id] = step;
    return step;
  }

  Step input(NodeId id) {
    const Node& node = graph_[id];
    const auto* constant = node.as<op::Constant>();
    const auto* part = node.as<op::Part>();
    if (constant != nullptr && constant->is_mode) {
      return {.kind = StepKind::literal, .type = node.type, .literal = constant->value};
    }
    if (node.is_range()) return {StepKind::window, node.type, slot_in(task_.windows, id)};
    if (part != nullptr && part->use == op::Part::Use::flat) {
      return {StepKind::flat, node.type, slot_in(task_.flats, id)};
    }
    if (node.as<op::Position>() != nullptr) {
      return {StepKind::counter, node.type, slot_in(task_.uniforms, id)};
    }
    if (node.is_invariant) return {StepKind::uniform, node.type, slot_in(task_.uniforms, id)};
    return {StepKind::column, node.type, slot_in(task_.columns, id)};
  }

  const Graph& graph_;
  Target target_;
  StageTask task_;
  std::map<NodeId, int> steps_;
};

struct LevelWork {
  std::vector<NodeId> nodes;
  std::vector<StageTask::Output> outputs;
  std::vector<int> members;
};

std::map<int, LevelWork> work_by_level(const Graph& graph, Target target) {
  const std::vector<int> levels = assign_levels(graph, target);
  std::map<int, LevelWork> work;
  std::vector<bool> stored(graph.size());
  const auto work_of = [&](NodeId id) -> LevelWork& {
    // A value that no step calculates is copied by the stage that follows it.
    const int offset = target == Target::device ? device_level : host_level;
    return work[levels[id] + (is_step(graph[id]) ? 0 : offset)];
  };
  const auto store = [&](NodeId id, int member) {
    work_of(id).outputs.push_back({id, member});
    stored[id] = true;
  };
  for (int member = 0; member < std::ssize(graph.results); ++member) {
    const NodeId result = graph.results[member];
    work_of(result).members.push_back(member);
    if (graph.subject().members[member].is_stored) store(result, member);
  }

  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const bool is_build = node.as<op::Build>() != nullptr || node.as<op::Loop>() != nullptr;
    if (is_step(node) || node.is_invariant || is_build) work[levels[id]].nodes.push_back(id);
    for (const NodeId operand : node.operands) {
      const bool is_far = levels[operand] != levels[id];
      if (is_step(graph[operand]) && is_far && !stored[operand]) store(operand, -1);
    }
  }
  return work;
}

// The outputs of a loop share a stage, which runs where the first of them stands.
void add_node_tasks(const Graph& graph, Target target, std::span<const NodeId> nodes,
                    Schedule& tasks) {
  for (const NodeId id : nodes) {
    const auto* loop = graph[id].as<op::Loop>();
    if (loop == nullptr) {
      tasks.emplace_back(NodeTask{id});
      continue;
    }
    std::vector<NodeId> outputs;
    std::ranges::copy_if(nodes, std::back_inserter(outputs), [&](NodeId other) {
      const auto* its = graph[other].as<op::Loop>();
      return its != nullptr && its->stage == loop->stage;
    });
    if (outputs.front() != id) continue;
    StageBuilder stage(graph, target);
    stage.loop(outputs);
    tasks.emplace_back(std::move(stage).task());
  }
}

}  // namespace

bool is_step(const Node& node) {
  return !node.is_invariant &&
         (node.as<op::Call>() != nullptr || node.as<op::Select>() != nullptr ||
          node.as<op::General>() != nullptr);
}

Schedule schedule(const Graph& graph, Target target) {
  Schedule tasks;
  for (const auto& [level, work] : work_by_level(graph, target)) {
    if (level % levels_per_round == node_level) {
      add_node_tasks(graph, target, work.nodes, tasks);
      continue;
    }
    StageBuilder stage(graph, target);
    for (const NodeId id : work.nodes) stage.calculate(id);
    for (const StageTask::Output& output : work.outputs) stage.store(output);
    for (const int member : work.members) stage.finish(member);
    tasks.emplace_back(std::move(stage).task());
  }
  return tasks;
}

}  // namespace filldown::plan
