#include "engine/api/trace.hpp"

#include <algorithm>

#include "engine/api/formula.hpp"
#include "engine/batch/batch.hpp"
#include "engine/batch/execution.hpp"
#include "plan/ir/describe.hpp"

namespace filldown::engine {
namespace {

using plan::StepKind;

// An output is two of a kernel's parameters, of which a device may take only 128.
constexpr std::size_t steps_at_once = 32;

// As in the kernel's source.
std::string variable(int step) { return "v" + std::to_string(step); }

std::string words_for(const plan::Graph& graph, const plan::StageTask& task,
                      const plan::Step& step) {
  switch (step.kind) {
    case StepKind::literal: return "literal";
    case StepKind::uniform:
    case StepKind::counter: return plan::describe(graph, task.uniforms.at(step.slot));
    case StepKind::column: return plan::describe(graph, task.columns.at(step.slot));
    case StepKind::window: return plan::describe(graph, task.windows.at(step.slot));
    case StepKind::flat: return "index";
    case StepKind::general: return plan::describe(graph, task.generals.at(step.slot));
    case StepKind::select: return "select";
    default: break;
  }
  return std::string(step.function->body);
}

bool has_value(const plan::Step& step) {
  return step.kind != StepKind::window && step.kind != StepKind::flat;
}

std::string name_of(const plan::Graph& graph, const plan::StageTask& task, int index) {
  const plan::Step& step = task.stage.steps[index];
  std::string operands;
  for (const int operand : step.operands) {
    const plan::Step& source = task.stage.steps[operand];
    operands += operands.empty() ? "(" : ", ";
    operands += has_value(source) ? variable(operand) : words_for(graph, task, source);
  }
  return variable(index) + " = " + words_for(graph, task, step) + operands +
         (operands.empty() ? "" : ")");
}

// A stage with more outputs after its own, which a recurrence needs where they are.
struct Tapped {
  Tapped(const plan::Stage& original, const plan::StageArguments& given, std::span<const int> taps)
      : stage(original), arguments(given), values(original.outputs.size() + taps.size()) {
    stage.identity = 0;
    stage.outputs.insert(stage.outputs.end(), taps.begin(), taps.end());
    arguments.outputs.clear();
    for (Value& value : values) arguments.outputs.push_back({&value.number, &value.tag});
  }

  plan::Stage stage;
  plan::StageArguments arguments;
  std::vector<Value> values;
};

}  // namespace

void Tracer::add(Call& call, const plan::Graph& graph, const plan::StageTask& task,
                 const plan::StageArguments& arguments, bool on_device,
                 const RunOnCpu& run_on_cpu) {
  const std::string stage = "stage " + std::to_string(++stages_) + " on ";
  std::vector<int> valued;
  for (int i = 0; i < std::ssize(task.stage.steps); ++i) {
    if (has_value(task.stage.steps[i])) valued.push_back(i);
  }
  for (std::span<const int> rest = valued; !rest.empty();) {
    const std::span<const int> taps = rest.first(std::min(rest.size(), steps_at_once));
    rest = rest.subspan(taps.size());
    Tapped tapped(task.stage, arguments, taps);
    const bool in_kernel = on_device && !call.engine.device.run(tapped.stage, tapped.arguments);
    if (!in_kernel) run_on_cpu(cpu::Program(tapped.stage, graph.registry()), tapped.arguments);
    for (std::size_t i = 0; i < taps.size(); ++i) {
      const Value value = tapped.values[task.stage.outputs.size() + i];
      steps.push_back(
          {stage + (in_kernel ? "opencl: " : "cpu: ") + name_of(graph, task, taps[i]), value,
           std::string(value.tag == Tag::text ? call.texts.view(value.text_id()) : "")});
    }
  }
}

Expected<std::vector<TracedStep>> trace(Engine::State& engine, const Group& group, int index,
                                        const Cells& cells, Recalculation recalculation) {
  if (const std::string_view fault = fault_in(group); !fault.empty()) {
    return Diagnostic{.message = std::string(fault)};
  }
  if (index < 0 || index >= group.count) return Diagnostic{.message = "the group has no such cell"};
  const bool wants_cpu =
      recalculation.backend == Backend::cpu || recalculation.backend == Backend::reference;
  recalculation.backend = wants_cpu ? Backend::cpu : Backend::opencl;

  const Group cell = order::part_of(group, index, 1);
  const Area area = order::own_area(cell);
  Value value;
  Results results = {{&value.number, 1}, {&value.tag, 1}};
  Outcome outcome;
  const Destination destination = {&results, &outcome};
  Tracer tracer;
  TextSpace texts(cells.texts(), &engine.text_facts, nullptr, recalculation.now);
  Call call = {engine, cells, texts, recalculation, {.tracer = &tracer}};
  const std::optional<Ending> ending =
      compiled(cell).may_give_array || !starts_on_sheet(cell)
          ? std::nullopt
          : run_plan(call, {&cell, 1}, {&destination, 1}, {&area, 1});
  if (!ending) {
    return Diagnostic{Diagnostic::Cause::unsupported,
                      "the general evaluator calculates it, so it has no steps"};
  }
  if (!ending->is_done()) return Diagnostic{.message = "it reads cells that are not calculated"};
  return std::move(tracer.steps);
}

}  // namespace filldown::engine
