#include "model/lanes.hpp"

#include <algorithm>

#include "engine/api/formula.hpp"
#include "engine/state.hpp"
#include "model/arrange.hpp"
#include "model/unroll/instance.hpp"
#include "plan/ir/calls.hpp"

namespace filldown::model {
namespace {

using plan::StepKind;

// Past this, each scenario alone has work enough to fill vectors and threads.
constexpr int most_varying_cells = 400'000;

Dialect dialect_of(std::span<const Group> groups, std::vector<Obstacle>& obstacles) {
  if (groups.empty()) return {};
  const Dialect& dialect = engine::compiled(groups.front()).ast.dialect;
  const auto other = std::ranges::find_if(
      groups, [&](const Group& group) { return engine::compiled(group).ast.dialect != dialect; });
  if (other != groups.end()) {
    obstacles.push_back({geometry::own_area(*other), "its dialect is not that of the others"});
  }
  return dialect;
}

std::string why_unfit(const plan::Stage& stage) {
  for (const plan::Step& step : stage.steps) {
    if (step.kind == StepKind::delegated) return "a cell is calculated on the host";
    if (step.function == nullptr) continue;
    if (!step.function->on_device) {
      return std::string(spelt_name(*step.function)) + " runs only on the CPU";
    }
    TagSet seen = TagSet::none;
    for (const int id : step.operands) seen = seen | stage.steps[id].type;
    const auto constant_at = [&](int i) {
      const plan::Step& operand = stage.steps[step.operands[i]];
      return operand.kind == StepKind::literal ? std::optional(operand.literal) : std::nullopt;
    };
    if (plan::may_match_regex(*step.function, stage.dialect, seen, constant_at)) {
      return "regular expressions run only on the CPU";
    }
  }
  return {};
}

}  // namespace

Lanes::Lanes(const Slice& slice, std::vector<TagSet> types)
    : input_types(std::move(types)), obstacles(slice.obstacles()), texts(slice.sample().texts()) {
  const Request& request = slice.request();
  const Recalculation& recalculation = request.options.recalculation;
  const Dialect dialect = dialect_of(slice.groups(), obstacles);
  if (slice.vertex_count() > most_varying_cells) {
    const Group& longest = *std::ranges::max_element(slice.groups(), {}, &Group::count);
    obstacles.push_back({geometry::own_area(longest), "the model is too large to unroll"});
  }
  if (!obstacles.empty()) return;

  Engine::State& engine = request.engine;
  TextSpace space(slice.sample().texts(), &engine.text_facts, &engine.buffers, recalculation.now);
  TextScope scope(space, dialect);
  Steps steps(engine.registry, scope);
  // Growing the list would take as long as filling it.
  steps.list.reserve(std::size_t{6} * slice.vertex_count());
  Sheet sheet(slice, steps, input_types);
  Unrolled unrolled = unroll(sheet);
  obstacles = std::move(unrolled.obstacles);
  if (!obstacles.empty()) return;
  tasks = std::move(unrolled.tasks);
  cycles = std::move(unrolled.cycles);
  for (std::uint64_t id = space.host_size(); id < space.size(); ++id) texts.add(space.view(id));

  stage = arrange(std::move(steps.list), unrolled.outputs, unrolled.watched);
  stage.dialect = dialect;
  stage.title = "a model";
  stage.is_model = true;
  stage.max_steps = recalculation.max_steps;
  stage.max_change = recalculation.max_change;
  unfit_for_device = why_unfit(stage);
  stage.fits_device = unfit_for_device.empty();
  bind_constants(steps);
  program.emplace(stage, engine.registry);
}

void Lanes::bind_constants(Steps& steps) {
  arguments.host_texts = texts.version();
  arguments.uniforms.assign(first_text, Value::of_number(0));
  for (plan::Step& step : stage.steps) {
    if (step.kind == StepKind::literal && step.type == TagSet::text) {
      step.kind = StepKind::uniform;
      step.slot = static_cast<int>(arguments.uniforms.size());
      arguments.uniforms.push_back(std::exchange(step.literal, {}));
    } else if (step.kind == StepKind::window) {
      const kernel::Range range =
          windows_.emplace_back(std::move(steps.windows[step.slot])).range();
      step.slot = static_cast<int>(arguments.windows.size());
      arguments.windows.push_back({{range, 0, range.rows, 0, 0}, new_version()});
    } else if (step.kind == StepKind::flat) {
      const auto& [index, part] = flats_.emplace_back(std::move(steps.flats[step.slot]));
      step.slot = static_cast<int>(arguments.flats.size());
      arguments.flats.push_back(
          {{index->parts[part].numbers.get(), index->parts[part].size}, new_version()});
    }
  }
}

}  // namespace filldown::model
