// Compiled workbooks: for scenarios, for goal seek, and for simulation.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>

#include "bindings.hpp"
#include "filldown/geometry.hpp"
#include "filldown/simulation.hpp"
#include "filldown/solve.hpp"
#include "slices.hpp"
#include "source.hpp"

namespace filldown::python {
namespace {

using Lines = std::vector<std::string>;
using Targets = std::vector<Target>;

/// One of the library's models, with what it borrows and what tells its cells' formats.
template <class Model>
struct Bound {
  std::shared_ptr<Engine> engine;
  std::shared_ptr<const Workbook> book;
  Model model;

  Epoch epoch() const { return book->dialect().epoch; }

  std::vector<Source> sources_of(const nb::list& names, const nb::list& columns,
                                 std::size_t rows) const {
    std::vector<Source> sources;
    sources.reserve(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      sources.emplace_back(nb::cast<std::string>(names[i]), columns[i], rows, epoch());
    }
    return sources;
  }

  std::vector<Column> columns_for(std::span<const Cell> cells, std::size_t rows) const {
    const auto texts = std::make_shared<SharedTexts>();
    std::vector<Column> columns;
    columns.reserve(cells.size());
    while (columns.size() < cells.size()) columns.emplace_back(rows, epoch(), texts);
    return columns;
  }

  void settle(std::span<Column> columns, std::span<const Cell> cells) const {
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i].settle(book->format(cells[i]).kind());
  }

  Lines warnings_of(const RunTotals& totals) const {
    Lines lines = describe(*book, totals.warnings);
    if (totals.unsettled > 0) {
      lines.push_back("a circular reference did not converge in " +
                      std::to_string(totals.unsettled) +
                      " of the scenarios, whose outputs are #NUM!");
    }
    if (!totals.fallback_reason.empty()) {
      lines.push_back("scenarios ran on the CPU: " + totals.fallback_reason);
    }
    return lines;
  }
};

std::vector<Area> areas_of(const Targets& targets) {
  std::vector<Area> areas;
  for (const Target& target : targets) areas.push_back(target.area);
  return areas;
}

/// Each thread converts a slice, runs it and files its results while they are in its cache.
std::pair<std::vector<Column>, Lines> run(const Bound<CompiledModel>& bound, const nb::list& names,
                                          const nb::list& inputs, std::size_t rows,
                                          std::uint64_t first_scenario, std::uint64_t seed,
                                          int threads, nb::handle progress) {
  const std::vector<Source> sources = bound.sources_of(names, inputs, rows);
  std::vector<Column> outputs = bound.columns_for(bound.model.outputs(), rows);
  RunTotals totals;
  std::mutex mutex;
  const auto work = [&, numbers = std::vector<double>(), tags = std::vector<Tag>()](
                        std::size_t first, std::size_t count) mutable {
    numbers.resize(count * sources.size());
    tags.resize(numbers.size());
    InternedTexts texts;
    std::vector<InputColumn> columns(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      columns[i] = {sources[i].in_place(first, count)};
      if (!columns[i].numbers.empty()) continue;
      const Rows own = {{&numbers[i * count], count}, {&tags[i * count], count}};
      sources[i].decode(first, own, texts);
      columns[i] = {own.numbers, own.are_numbers() ? std::span<Tag>() : own.tags};
    }
    std::vector<Results> results(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Rows part = outputs[i].part(first, count);
      results[i] = {part.numbers, part.tags};
    }
    const RunOutcome outcome = take(bound.model.run(columns, results,
                                                    {.first = first_scenario + first,
                                                     .count = count,
                                                     .seed = seed,
                                                     .texts = &texts,
                                                     .threads = 1}));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i].adopt(outputs[i].part(first, count), outcome.texts.get(), results[i]);
    }
    const std::lock_guard lock(mutex);
    totals.add(outcome);
  };
  const Pulse pulse(progress);
  const nb::gil_scoped_release released;
  in_slices(rows, threads, pulse, work);
  bound.settle(outputs, bound.model.outputs());
  return {std::move(outputs), bound.warnings_of(totals)};
}

/// The last column has the goals. Gives the values, the warnings, and why rows were not solved.
std::tuple<Column, Lines, std::string> solve_rows(const Bound<GoalModel>& bound,
                                                  const nb::list& names, const nb::list& inputs,
                                                  std::size_t rows, double low, double high,
                                                  double tolerance, int threads,
                                                  nb::handle progress) {
  const std::vector<Source> sources = bound.sources_of(names, inputs, rows);
  const auto texts = std::make_shared<SharedTexts>();
  std::vector<Column> memory;
  std::vector<InputColumn> columns;
  for (const Source& source : sources) columns.push_back(source.whole(memory, texts, threads));
  const InputColumn goals = columns.at(columns.size() - 1);
  columns.pop_back();
  if (!goals.tags.empty()) refuse("each goal must be a number");

  const Control control = {.threads = threads, .progress = Pulse(progress)};
  const nb::gil_scoped_release released;
  Solutions solutions = take(
      solve(bound.model, {goals.numbers, columns, &texts->table}, {low, high, tolerance}, control));
  // Values far from a solution need not converge.
  solutions.totals.unsettled = 0;
  const auto address = [&](Cell cell) { return bound.book->address(geometry::area_of(cell)); };
  Column values(rows, bound.epoch(), texts);
  const Rows all = values.part(0, rows);
  std::string why;
  for (std::size_t row = 0; row < rows; ++row) {
    const Solution& solution = solutions.rows[row];
    const bool is_solved = solution.status == Solution::Status::solved;
    all.set(row, is_solved ? Value::of_number(solution.value) : Value::of_error(Error::na));
    if (is_solved || !why.empty()) continue;
    why = (rows > 1 ? "row " + std::to_string(row) + " is the first with no solution: " : "") +
          why_unsolved(solution, goals.numbers[row], address(bound.model.compiled.outputs()[0]),
                       address(bound.model.compiled.inputs().back()));
  }
  values.adopt(all, nullptr);
  values.type = Type::number;
  return {std::move(values), bound.warnings_of(solutions.totals), why};
}

/// Each output as the fields of `filldown.Summary`, and the warnings.
nb::tuple summary_to_python(const Bound<SimulationModel>& bound, const SimulationSummary& summary) {
  nb::list outputs;
  for (const OutputSummary& each : summary.outputs) {
    nb::list thresholds;
    for (const auto& [value, below, above] : each.thresholds) {
      thresholds.append(nb::make_tuple(value, below, above));
    }
    const auto& [edges, counts, below, above] = each.histogram;
    outputs.append(nb::make_tuple(each.numbers, each.errors, each.others, each.mean, each.stdev,
                                  each.standard_error, each.min, each.max, each.min_trial,
                                  each.max_trial, each.percentiles, thresholds, each.correlations,
                                  nb::make_tuple(edges, counts, below, above)));
  }
  return nb::make_tuple(outputs, bound.warnings_of(summary.totals));
}

/// The summary, and with `keeps` a column for each output and varied cell.
nb::tuple simulate_here(const Bound<SimulationModel>& bound, const SimulationOptions& options,
                        bool keeps, int threads, nb::handle progress) {
  const std::span<const Cell> cells = bound.model.compiled.outputs();
  std::vector<Column> columns =
      keeps ? bound.columns_for(cells, options.trials) : std::vector<Column>();
  const SampleSink keep = [&](const Samples& samples) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Results& results = samples.columns[i];
      const Rows part = columns[i].part(samples.first, samples.count);
      std::copy_n(results.numbers.begin(), samples.count, part.numbers.begin());
      std::copy_n(results.tags.begin(), samples.count, part.tags.begin());
      columns[i].adopt(part, samples.texts, results);
    }
    return std::nullopt;
  };
  const Control control = {.threads = threads, .progress = Pulse(progress)};
  const SimulationSummary summary = [&] {
    const nb::gil_scoped_release released;
    return take(simulate(bound.model, options, control, keeps ? keep : nullptr));
  }();
  bound.settle(columns, cells);
  return nb::make_tuple(summary_to_python(bound, summary), columns);
}

nb::bytes tally(const Bound<SimulationModel>& bound, const nb::bytes& plan, std::uint64_t first,
                std::uint64_t count, int threads) {
  const std::string_view view(plan.c_str(), plan.size());
  const Control control = {.threads = threads, .progress = Pulse()};
  const std::string bytes = [&] {
    const nb::gil_scoped_release released;
    return take(tally_trials(bound.model, view, first, count, control));
  }();
  return nb::bytes(bytes.data(), bytes.size());
}

/// `compile` takes the workbook, the setting and two lists of areas.
template <class Model, class Compile>
nb::class_<Bound<Model>> bind_model(nb::module_& module, const char* name, Compile compile) {
  return nb::class_<Bound<Model>>(module, name)
      .def("__init__",
           [compile](Bound<Model>* self, std::shared_ptr<Workbook> book, const Setting& setting,
                     const Targets& inputs, const Targets& outputs) {
             const nb::gil_scoped_release released;
             Model model = take(compile(*book, *setting.engine, areas_of(inputs), areas_of(outputs),
                                        setting.recalculation));
             new (self) Bound<Model>{setting.engine, std::move(book), std::move(model)};
           });
}

void bind_simulation(nb::module_& module) {
  using Simulated = Bound<SimulationModel>;
  nb::class_<SimulationOptions>(module, "SimulationOptions")
      .def("__init__", [](SimulationOptions* self, std::uint64_t trials, std::uint64_t seed,
                          const std::vector<double>& percentiles,
                          const std::vector<std::pair<std::size_t, double>>& thresholds) {
        new (self) SimulationOptions{trials, seed, percentiles};
        for (const auto& [output, value] : thresholds) self->thresholds.push_back({output, value});
      });

  bind_model<SimulationModel>(
      module, "SimulationModel",
      [](Workbook& book, Engine& engine, auto varied, auto outputs, const Recalculation& how) {
        return compile_simulation(book, engine, outputs, varied, how);
      })
      .def("varied",
           [](const Simulated& bound) {
             Lines addresses;
             for (const Cell cell : bound.model.varied()) {
               addresses.push_back(bound.book->address(geometry::area_of(cell)));
             }
             return addresses;
           })
      .def("simulate", simulate_here, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("tally", tally)
      .def("start",
           [](const Simulated& bound, const SimulationOptions& options) {
             return take(Simulation::start(bound.model, options));
           })
      .def("summary", [](const Simulated& bound, const Simulation& simulation) {
        return summary_to_python(bound, take(simulation.summary()));
      });

  nb::class_<Simulation>(module, "Rounds")
      .def("round",
           [](const Simulation& simulation) -> nb::object {
             const auto round = simulation.round();
             if (!round) return nb::none();
             return nb::make_tuple(round->first, round->count,
                                   nb::bytes(round->plan.data(), round->plan.size()));
           })
      .def("add", [](Simulation& simulation, const nb::bytes& bytes) {
        check(simulation.add({bytes.c_str(), bytes.size()}));
      });
}

}  // namespace

void bind_models(nb::module_& module) {
  const nb::arg any;
  bind_model<CompiledModel>(
      module, "Model",
      [](Workbook& book, Engine& engine, auto inputs, auto outputs, const Recalculation& how) {
        return book.compile(engine, inputs, outputs, how);
      })
      .def("run", run, any, any, any, any, any, any, nb::arg().none());

  // The last input is the cell that changes.
  bind_model<GoalModel>(
      module, "GoalModel",
      [](Workbook& book, Engine& engine, auto inputs, auto outputs, const Recalculation& how) {
        const Cell change = geometry::first_cell(inputs.at(inputs.size() - 1));
        inputs.pop_back();
        return compile_goal(book, engine, geometry::first_cell(outputs.at(0)), change, inputs, how);
      })
      .def("solve", solve_rows, any, any, any, any, any, any, any, nb::arg().none());

  bind_simulation(module);
}

}  // namespace filldown::python
