// A workbook as a model of the engine's. The engine gets the formulas that may vary, over a copy in
// which all else is up to date. Its slow way is a sandbox.

#include <algorithm>
#include <set>

#include "filldown/model.hpp"
#include "workbook/dependents.hpp"
#include "workbook/pivot_tables.hpp"
#include "workbook/sandbox.hpp"
#include "workbook/stand_in.hpp"
#include "workbook/state.hpp"

namespace filldown {
namespace workbook {
namespace {

/// Row by row. `role` is for messages.
Expected<std::vector<Cell>> cells_of_model(const Catalog& catalog, std::span<const Area> areas,
                                           const std::string& role) {
  std::vector<Cell> cells;
  for (const Area& area : areas) {
    if (is_empty(area) || area.sheet < 0 || area.sheet >= catalog.sheet_count() ||
        intersection(area, whole_sheet(area.sheet)) != area) {
      return Diagnostic{Diagnostic::Cause::limit, "an " + role + " is outside the workbook"};
    }
    if (std::ssize(cells) + cell_count(area) > max_rows) {
      return Diagnostic{Diagnostic::Cause::limit,
                        "a model may have at most 1,048,576 " + role + " cells"};
    }
    for (std::int32_t row = area.row; row < end_row(area); ++row) {
      for_each_cell({area.sheet, row, area.column, 1, area.columns},
                    [&](Cell cell) { cells.push_back(cell); });
    }
  }
  return cells;
}

/// What a model borrows.
struct Frozen {
  Frozen(Engine& its_engine, Snapshot snapshot) : engine(its_engine), start(std::move(snapshot)) {}

  Engine& engine;
  Snapshot start;
  std::vector<Area> output_areas;
  std::vector<Cell> outputs;
  /// With the inputs that the workbook had.
  std::optional<Sandbox> sample;
};

class InSandbox final : public Recalculator {
 public:
  explicit InSandbox(const Frozen& model)
      : model_(model), sandbox_(model.engine, model.start, model.output_areas) {}

  Result recalculate(std::span<const Value> inputs, const TextTable* texts, std::uint64_t seed,
                     std::uint64_t number) override {
    sandbox_.calculate(inputs, texts, seed, number);
    const Contents& contents = sandbox_.contents();
    outputs_.clear();
    for (const Cell cell : model_.outputs) outputs_.push_back(contents.grid.value(cell));
    return {outputs_, &contents.texts, sandbox_.is_settled(), sandbox_.report().warnings};
  }

 private:
  const Frozen& model_;
  Sandbox sandbox_;
  std::vector<Value> outputs_;
};

/// The groups that the inputs or volatile formulas reach. What else they reach is an obstacle.
std::vector<Group> varying_groups(const Engine& engine, Sandbox& sample,
                                  std::span<const Area> inputs, std::vector<Obstacle>& obstacles) {
  const Layout& layout = sample.layout();
  const std::vector<Group> groups = with_stand_ins(sample.contents(), engine, layout);
  const std::size_t first_stand_in = layout.groups.size() + layout.tables.size();
  std::vector<Area> sources(inputs.begin(), inputs.end());
  add_volatile(groups, sources);

  std::vector<Group> varying;
  for (const auto& [group, first, count] : Dependencies(groups).reached_from(sources)) {
    const auto id = static_cast<std::size_t>(group);
    if (id < layout.groups.size()) {
      varying.push_back(part_of(groups[id], first, count));
    } else {
      obstacles.push_back({filled_area(groups[id]), id < first_stand_in
                                                        ? "it is a data table"
                                                        : "its formula cannot be calculated"});
    }
  }
  return varying;
}

/// The formulas that are the same in every scenario, and need only others like them. OFFSET or
/// INDIRECT may find any of those.
std::vector<Area> steady_areas(const Snapshot& start, std::span<const Area> inputs) {
  const Layout& layout = start.layout;
  std::vector<Area> sources(inputs.begin(), inputs.end());
  add_volatile(layout.groups, sources);
  for (const DataTable& table : layout.tables) sources.push_back(table.area);
  for (const Warning& warning : layout.warnings) sources.push_back(warning.area);
  std::vector<bool> varies(layout.groups.size());
  for (const GroupSpan& span : Dependencies(layout.groups).reached_from(sources))
    varies[span.group] = true;
  std::vector<Area> areas;
  for (std::size_t id = 0; id < varies.size(); ++id) {
    if (!varies[id]) areas.push_back(filled_area(layout.groups[id]));
  }
  return areas;
}

/// Those that the groups do not show.
void add_obstacles(Sandbox& sample, std::span<const Area> inputs, std::span<const Group> varying,
                   std::vector<Obstacle>& obstacles) {
  const Contents& contents = sample.contents();
  const CellRanges input_cells(inputs);
  if (contents.has_precision_as_displayed && !inputs.empty()) {
    obstacles.push_back({inputs.front(), "inputs are rounded as they are displayed"});
  }
  if (!contents.unknown.empty()) {
    obstacles.push_back({contents.unknown.front(), "it has no true value"});
  }
  for (const auto& [anchor, wanted] : contents.blocked_spills) {
    if (input_cells.overlaps(wanted))
      obstacles.push_back({area_of(anchor), "an input blocks its spill"});
  }
  std::vector<Area> areas;
  for (const Group& group : varying) areas.push_back(filled_area(group));
  const CellRanges varying_cells(areas);
  for (const Warning& warning : sample.report().warnings) {
    const bool is_cycle = std::ranges::any_of(sample.report().cycles, [&](const Cycle& cycle) {
      return cycle.areas.front() == warning.area && varying_cells.overlaps(warning.area);
    });
    if (warning.result == Warning::Result::last_step && !is_cycle) {
      obstacles.push_back({warning.area, warning.reason});
    }
  }
}

}  // namespace
}  // namespace workbook

Expected<CompiledModel> Workbook::compile(Engine& engine, std::span<const Area> inputs,
                                          std::span<const Area> outputs,
                                          const Recalculation& recalculation) {
  using namespace workbook;
  const Contents& contents = state_->model.contents();
  auto input_cells = cells_of_model(contents.catalog, inputs, "input");
  if (!input_cells) return input_cells.diagnostic();
  auto output_cells = cells_of_model(contents.catalog, outputs, "output");
  if (!output_cells) return output_cells.diagnostic();
  std::set<Cell, ReadingOrder> seen;
  std::vector<Value> values;
  for (const Cell cell : *input_cells) {
    // As the engine's own sample has it.
    const Value held = contents.grid.value(cell);
    values.push_back(held.tag == Tag::blank || held.tag == Tag::error ? Value::of_number(0) : held);
    if (seen.insert(cell).second) continue;
    return Diagnostic{.message = address(area_of(cell)) + " is an input twice"};
  }

  const auto model =
      std::make_shared<Frozen>(engine, calculator_of(*state_).snapshot(recalculation));
  model->output_areas.assign(outputs.begin(), outputs.end());
  model->outputs = *std::move(output_cells);
  if (auto problem = model->start.open_inputs(engine, *std::move(input_cells))) return *problem;
  ModelOptions options = {model->start.recalculation,
                          [model] { return std::make_unique<InSandbox>(*model); }};
  for (const std::string& caveat : contents.caveats) options.warnings.push_back({{}, "", caveat});
  warn_of_pivot_tables(engine, model->start, options.warnings);

  Sandbox& sample = model->sample.emplace(engine, model->start, model->output_areas);
  sample.calculate(values, &contents.texts, 0, 0);
  const std::vector<Group> groups = varying_groups(engine, sample, inputs, options.obstacles);
  add_obstacles(sample, inputs, groups, options.obstacles);
  for (const Warning& warning : sample.report().warnings) {
    const bool holds = options.obstacles.empty() && warning.result != Warning::Result::last_step;
    if (holds && !is_empty(warning.area)) options.warnings.push_back(warning);
  }
  if (options.obstacles.empty() && std::ranges::any_of(groups, finds_cells, &Group::formula)) {
    sample.want(steady_areas(model->start, inputs));
    sample.calculate(values, &contents.texts, 0, 0);
    add_obstacles(sample, inputs, groups, options.obstacles);
  }
  for (const Group& group : groups) sample.rewind(filled_area(group));
  return engine.compile_model(groups, sample.final_cells(), inputs, outputs, options);
}

}  // namespace filldown
