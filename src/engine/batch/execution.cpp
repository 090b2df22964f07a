#include "engine/batch/execution.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/interpreter.hpp"
#include "cpu/loop.hpp"
#include "cpu/recurrence.hpp"
#include "engine/api/formula.hpp"
#include "engine/api/trace.hpp"
#include "engine/batch/bindings.hpp"
#include "engine/batch/loop_rows.hpp"
#include "plan/ir/reads.hpp"
#include "plan/ir/shape.hpp"

namespace filldown::engine {
namespace {

// Tag::number is 0, so the tags are all numbers if the first is and each equals the next.
bool are_numbers(const Tag* tags, int count) {
  return tags[0] == Tag::number && std::memcmp(tags, tags + 1, count - 1) == 0;
}

// The line is oriented. A row that the host does not keep side by side is taken to be mixed.
bool holds_only_numbers(const Cells& cells, const Area& line, Direction direction) {
  const int end = geometry::end_row(line);
  for (int at = line.row; at < end;) {
    const Cell cell = order::oriented(Cell{line.sheet, at, line.column}, direction);
    const Chunk chunk = direction == Direction::down ? cells.chunk(cell) : cells.row_chunk(cell);
    if (chunk.rows == 0 || chunk.first_row > at) {
      if (line.rows == 1) return read_cell(cells, cell).tag == Tag::number;
      return false;
    }
    const int stop = std::min(end, chunk.first_row + chunk.rows);
    if (chunk.tags != nullptr && !are_numbers(chunk.tags + (at - chunk.first_row), stop - at)) {
      return false;
    }
    at = stop;
  }
  return true;
}

// One run of a plan.
class Execution {
 public:
  Execution(Call& call, const plan::Graph& graph, std::span<const Group> members,
            std::span<const Destination> destinations, Choice choice)
      : call_(call),
        graph_(graph),
        members_(members),
        destinations_(destinations),
        choice_(choice),
        bindings_(call, graph, members) {}

  bool was_refused() const { return was_refused_; }

  // Of a run for Backend::automatic.
  Usage usage() const {
    // A quick refusal must not pass for a tie with the CPU, which then did the work.
    const double penalty = was_refused_ ? 2 : 1;
    return {bindings_.rows(), usage_.seconds * penalty, usage_.kernel_seconds, usage_.bytes};
  }

  std::optional<Ending> run(const Route& route) {
    for (std::size_t i = 0; i < route.tasks.size(); ++i) {
      std::optional<Area> needed;
      if (const auto* task = std::get_if<plan::StageTask>(&route.tasks[i])) {
        needed = run_stage(*task, *route.programs[i]);
      } else if (!bindings_.calculate(std::get<plan::NodeTask>(route.tasks[i]).node)) {
        return std::nullopt;
      }
      if (call_.is_cancelled()) return Ending{Status::cancelled};
      if (needed) return Ending{Status::needs_cells, *needed};
    }
    return Ending{};
  }

 private:
  plan::StageArguments bind(const plan::StageTask& task) {
    const TextTable* const table = call_.cells.texts();
    plan::StageArguments arguments = {.rows = bindings_.rows(),
                                      .texts = &call_.texts,
                                      .host_texts = table != nullptr ? table->version() : Version{},
                                      .cancelled = call_.watch.cancelled};
    for (const plan::NodeId id : task.uniforms) arguments.uniforms.push_back(bindings_.uniform(id));
    for (const plan::NodeId id : task.windows) arguments.windows.push_back(bindings_.window(id));
    for (const plan::NodeId id : task.flats) arguments.flats.push_back(bindings_.flat(id));
    for (const plan::NodeId id : task.columns) {
      const bool is_fed_back = feedback_output(task, id) >= 0;
      arguments.columns.push_back(is_fed_back ? plan::ColumnArgument{} : bindings_.column(id));
    }
    for (const auto& [node, member] : task.outputs) {
      arguments.outputs.push_back(member < 0
                                      ? bindings_.temporary()
                                      : bindings_.results(node, member, destinations_[member]));
      if (member < 0 || plan::is_step(graph_[node]))
        bindings_.set_column(node, arguments.outputs.back());
    }
    return arguments;
  }

  // The output of the task whose earlier rows are this column, or -1.
  int feedback_output(const plan::StageTask& task, plan::NodeId column) const {
    const auto* earlier = graph_[column].as<plan::op::Earlier>();
    if (earlier == nullptr) return -1;
    const auto found =
        std::ranges::find(task.outputs, earlier->member, &plan::StageTask::Output::member);
    return found != task.outputs.end() ? static_cast<int>(found - task.outputs.begin()) : -1;
  }

  // Of the cells before the first that is fed back.
  std::optional<cpu::RunningTotal> total_before(const plan::op::Earlier& earlier) const {
    if (earlier.fold == nullptr) return std::nullopt;
    cpu::RunningTotal total = {&graph_.registry().body(earlier.fold->term),
                               &graph_.registry().body(earlier.fold->combine),
                               Value::of_number(earlier.fold->identity)};
    const Group& group = members_[earlier.member];
    TextScope texts(call_.texts, graph_.dialect());
    for (int at = earlier.top - order::start_of(group); at < -earlier.distance; ++at) {
      total.add(texts.env(),
                read_cell(call_.cells, order::advanced(group.first, group.direction, at)));
    }
    return total;
  }

  std::vector<cpu::Feedback> feedback_of(const plan::StageTask& task) const {
    std::vector<cpu::Feedback> feedback;
    for (int slot = 0; slot < std::ssize(task.columns); ++slot) {
      const int output = feedback_output(task, task.columns[slot]);
      if (output < 0) continue;
      const auto& earlier = *graph_[task.columns[slot]].as<plan::op::Earlier>();
      const Group& group = members_[earlier.member];
      std::vector<Value> seeds(std::min(earlier.distance, group.count));
      for (int i = 0; i < std::ssize(seeds); ++i) {
        seeds[i] = read_cell(call_.cells,
                             plan::advanced(group.first, group.direction, i - earlier.distance));
      }
      feedback.push_back({slot, output, earlier.distance, std::move(seeds), total_before(earlier)});
    }
    return feedback;
  }

  // False, with the reason in the outcomes, if the CPU must do it.
  bool run_on_device(const plan::StageTask& task, const plan::StageArguments& arguments) {
    const opencl::Refusal refusal = call_.engine.device.run(task.stage, arguments);
    // Then nobody wants the results, and nothing fell back.
    if (call_.is_cancelled()) return true;
    for (const Destination& destination : destinations_) {
      if (!refusal) break;
      destination.outcome->fallback_reason = refusal.reason;
      destination.outcome->build_log = refusal.build_log;
    }
    was_refused_ = was_refused_ || refusal;
    return !refusal;
  }

  std::optional<Area> run_stage(const plan::StageTask& task, const cpu::Program& program) {
    plan::StageArguments arguments = bind(task);
    std::optional<LoopRows> loop;
    if (!task.stage.carries.empty()) loop.emplace(arguments);
    Tiering& tiering = call_.engine.tiering;
    const bool is_timed = call_.recalculation.backend == Backend::automatic;
    const double start = is_timed ? tiering.clock() : 0;

    const bool wants_device = choice_.target == plan::Target::device && task.stage.fits_device;
    const bool on_device = wants_device && run_on_device(task, arguments);
    const std::optional<Area> needed =
        on_device ? std::nullopt : run_on_cpu(task, program, arguments);
    if (loop) loop->spread(arguments);

    BackendReason reason = wants_device && !on_device ? BackendReason::fallback : choice_.reason;
    if (!task.stage.fits_device && call_.recalculation.backend != Backend::cpu) {
      const bool may_split = choice_.target == plan::Target::cpu && kernel_share(graph_, task) > 0;
      if (!may_split) reason = BackendReason::no_kernel;
    }
    for (const int member : task.members) {
      destinations_[member].outcome->backend = on_device ? Backend::opencl : Backend::cpu;
      destinations_[member].outcome->backend_reason = reason;
    }
    if (is_timed) add_usage(task, arguments, tiering.clock() - start);
    if (call_.watch.tracer != nullptr && !needed && !loop) {
      call_.watch.tracer->add(call_, graph_, task, arguments, on_device,
                              [&](const auto&... tapped) { run_on_cpu(task, tapped...); });
    }
    return needed;
  }

  void add_usage(const plan::StageTask& task, const plan::StageArguments& arguments,
                 double seconds) {
    const double kernel_seconds = seconds * kernel_share(graph_, task);
    usage_.seconds += seconds;
    usage_.kernel_seconds += kernel_seconds;
    if (kernel_seconds > least_launch_seconds) {
      usage_.bytes += call_.engine.tiering.bytes_to_copy(arguments);
    }
  }

  std::optional<Area> run_on_cpu(const plan::StageTask& task, const cpu::Program& program,
                                 const plan::StageArguments& arguments) {
    std::vector<cpu::Expression> expressions;
    for (const plan::NodeId id : task.generals) {
      const auto& general = *graph_[id].as<plan::op::General>();
      const Group& group = members_[general.member];
      expressions.push_back({&compiled(group).ast, general.node, group.first});
    }
    const cpu::Context context = {.cells = call_.cells,
                                  .recalculation = call_.recalculation,
                                  .threads = call_.engine.threads,
                                  .buffers = call_.engine.buffers,
                                  .direction = members_.front().direction,
                                  .expressions = expressions,
                                  .memories = call_.memories};
    if (!task.stage.carries.empty()) {
      cpu::run_loop(program, arguments, context);
      return std::nullopt;
    }
    const std::vector<cpu::Feedback> feedback = feedback_of(task);
    return feedback.empty() ? cpu::run(program, arguments, context)
                            : cpu::run_recurrence(program, arguments, context, feedback);
  }

  Call& call_;
  const plan::Graph& graph_;
  std::span<const Group> members_;
  std::span<const Destination> destinations_;
  Choice choice_;
  Bindings bindings_;
  Usage usage_;
  bool was_refused_ = false;
};

Choice choose_route(Call& call, const Plan& plan, int rows,
                    std::span<const Destination> destinations) {
  const Backend asked = call.recalculation.backend;
  if (asked != Backend::automatic) {
    return {asked == Backend::opencl ? plan::Target::device : plan::Target::cpu,
            BackendReason::requested};
  }
  const auto [choice, refusal] = call.engine.tiering.choose(plan, rows);
  for (const Destination& destination : destinations) {
    if (refusal) set_fallback(*destination.outcome, refusal);
  }
  return choice;
}

}  // namespace

bool reads_only_numbers(const Cells& cells, std::span<const Group> members) {
  std::vector<Area> checked;
  for (const Group& group : members) {
    for (const Reference& written : compiled(group).ast.references) {
      const Reference reference = plan::normalised(written, group.first, group.direction);
      if (!plan::is_read_by_cell(reference)) continue;
      const Direction direction = group.direction;
      const Area swept = order::oriented(
          order::swept(order::oriented(reference, direction), order::own_area(group)), direction);
      // Line by line, as a plan takes the members' own lines from their results.
      for (int i = 0; i < swept.columns; ++i) {
        const Area line = {swept.sheet, swept.row, swept.column + i, swept.rows, 1};
        const auto is_on = [&](const Group& member) {
          return member.first.sheet == line.sheet && order::line_of(member) == line.column;
        };
        if (plan::moves(reference) && std::ranges::any_of(members, is_on)) continue;
        if (std::ranges::find(checked, line) != checked.end()) continue;
        if (!holds_only_numbers(cells, line, direction)) return false;
        checked.push_back(line);
      }
    }
  }
  return true;
}

std::optional<Ending> run_plan(Call& call, std::span<const Group> members,
                               std::span<const Destination> destinations,
                               std::span<const Area> pending) {
  const bool all_numbers = reads_only_numbers(call.cells, members);
  std::vector<bool> is_stored;
  if (!std::ranges::all_of(destinations, &Destination::is_stored)) {
    for (const Destination& destination : destinations) is_stored.push_back(destination.is_stored);
  }
  // A trace names cells, and a cached plan names them as they were for the first span that it ran.
  const std::shared_ptr<const Plan> plan =
      call.watch.tracer != nullptr ? make_plan(members, all_numbers)
                                   : call.engine.plans.plan_for(members, all_numbers, is_stored);
  for (const Reference& reference : plan->reads()) {
    bool is_pending = false;
    order::for_each_swept(reference, order::own_area(members.front()), [&](const Area& read) {
      for (const Area& area : pending) is_pending |= geometry::overlap(read, area);
    });
    if (is_pending) return std::nullopt;
  }
  if (!plan::can_run(plan->graph())) return std::nullopt;

  if (std::vector<Rehearsed>* rehearsal = call.watch.rehearsal) {
    Rehearsed& rehearsed = rehearsal->emplace_back(Rehearsed{plan, {}, members.front().count});
    for (const Destination& place : destinations) rehearsed.outcomes.push_back(place.outcome);
    return Ending{};
  }

  const Choice choice = choose_route(call, *plan, members.front().count, destinations);
  Execution execution(call, plan->graph(), members, destinations, choice);
  const std::optional<Ending> ending = execution.run(plan->route(choice.target));
  if (!ending || !ending->is_done()) return ending;
  if (call.recalculation.backend == Backend::automatic) {
    call.engine.tiering.record(plan, choice.target, execution.usage());
  } else if (choice.target == plan::Target::device && !execution.was_refused() &&
             !plan->kernel_stages().empty()) {
    call.engine.tiering.note_ready(*plan);
  }
  return ending;
}

std::optional<Ending> run_plan(Call& call, const Group& cell, Value& result) {
  Results results = {{&result.number, 1}, {&result.tag, 1}};
  Outcome ignored;
  const Destination destination = {&results, &ignored};
  return run_plan(call, {&cell, 1}, {&destination, 1}, {});
}

}  // namespace filldown::engine
