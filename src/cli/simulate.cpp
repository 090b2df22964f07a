#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "commands.hpp"
#include "display.hpp"
#include "files.hpp"
#include "filldown/geometry.hpp"
#include "json.hpp"
#include "simulated.hpp"

namespace filldown::cli {
namespace {

/// The workbook's own random cells are named as it names them.
void name_columns(Workbook& book, Engine& engine, const SimulationModel& model,
                  std::vector<std::string> names, Simulated& simulated) {
  const std::span<const Cell> cells = model.compiled.outputs();
  const Outline outline = names.size() < cells.size() ? book.outline(engine) : Outline();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Area area = geometry::area_of(cells[i]);
    Simulated::Column column = {i < names.size() ? names[i] : book.address(area)};
    const auto item = std::ranges::find(outline.random, area, &Outline::Item::area);
    if (i >= names.size() && item != outline.random.end()) {
      if (item->name.empty()) column.label = item->label;
      if (!item->name.empty()) column.name = item->name;
    }
    (i < model.output_count ? simulated.outputs : simulated.varied).push_back(std::move(column));
  }
}

Expected<SimulationOptions> options_for(const Workbook& book, const Arguments& arguments,
                                        std::span<const Cell> outputs, std::uint64_t seed) {
  SimulationOptions options = {arguments.trials, seed};
  std::vector<double>& percentiles = options.percentiles;
  percentiles.insert(percentiles.end(), arguments.percentiles.begin(), arguments.percentiles.end());
  std::ranges::sort(percentiles);
  percentiles.erase(std::unique(percentiles.begin(), percentiles.end()), percentiles.end());

  for (const std::string& threshold : arguments.thresholds) {
    const std::optional<Assignment> named = split_assignment(threshold);
    const Expected<double> value =
        read_figure(book, named ? named->value : threshold, "--threshold");
    if (!value) return value.diagnostic();
    const Expected<Area> area = named ? book.find_area(named->cell) : Area{};
    const std::size_t before = options.thresholds.size();
    for (std::size_t i = 0; area && i < outputs.size(); ++i) {
      if (!named || geometry::contains(*area, outputs[i]))
        options.thresholds.push_back({i, *value});
    }
    if (options.thresholds.size() == before) {
      return Diagnostic{.message = fmt::format("--threshold {}: it names no output", threshold)};
    }
  }
  return options;
}

void warn_of_idle_variations(EditedBook& edited, Engine& engine, std::span<const Area> outputs) {
  if (edited.varied.empty()) return;
  const Sources sources = edited.book.sources(engine, outputs);
  for (const NamedArea& varied : edited.varied) {
    const auto meets = [&](const Area& area) { return geometry::overlap(area, varied.area); };
    if (std::ranges::none_of(sources.areas, meets)) warn("no output depends on " + varied.name);
  }
}

/// Writes a row for each trial: its number, the varied cells and the outputs. Borrows everything.
class SampleWriter {
 public:
  SampleWriter(const Workbook& book, const Simulated& simulated, FileWriter& file)
      : book_(book), file_(file) {
    const auto add = [&](const Simulated::Column& column, std::size_t index) {
      book.append_csv_field(text_ += ',', column.name);
      columns_.push_back(index);
    };
    for (std::size_t i = 0; i < simulated.varied.size(); ++i) {
      const Simulated::Column& varied = simulated.varied[i];
      if (std::ranges::count(simulated.outputs, varied.name, &Simulated::Column::name) > 0)
        continue;
      add(varied, simulated.outputs.size() + i);
    }
    for (std::size_t i = 0; i < simulated.outputs.size(); ++i) add(simulated.outputs[i], i);
    text_ += "\r\n";
  }

  std::optional<Diagnostic> operator()(const Samples& samples) {
    for (std::size_t i = 0; i < samples.count; ++i) {
      text_ += std::to_string(samples.first + i);
      for (const std::size_t column : columns_) {
        const Results& results = samples.columns[column];
        book_.append_csv_field(text_ += ',', with_own_text(results[i], results, samples.texts));
      }
      text_ += "\r\n";
      if (text_.size() < (1 << 20) && i + 1 < samples.count) continue;
      if (auto failure = file_.write(text_)) return failure;
      text_.clear();
    }
    return {};
  }

 private:
  const Workbook& book_;
  FileWriter& file_;
  std::vector<std::size_t> columns_;
  std::string text_ = "trial";
};

Expected<SimulationSummary> simulate_with_progress(const SimulationModel& model,
                                                   const SimulationOptions& options,
                                                   const Arguments& arguments,
                                                   const SampleSink& sink) {
  ProgressLine line(arguments);
  const auto progress = [&](std::uint64_t done, std::uint64_t total) {
    if (line.is_due())
      line.show(fmt::format("{}% of {}", done * 100 / total, count_of(total, "trial")));
    return true;
  };
  return simulate(model, options, {.threads = arguments.threads, .progress = progress}, sink);
}

/// No file appears before all trials are done, but one that cannot be made fails before the first.
Exit run_trials(const EditedBook& edited, const Arguments& arguments, const SimulationModel& model,
                Simulated& simulated, ModelReport& report) {
  std::optional<FileWriter> samples;
  std::optional<FileWriter> page;
  for (const auto& [path, file] :
       {std::pair(&arguments.output, &samples), std::pair(&arguments.html, &page)}) {
    if (path->empty()) continue;
    Expected<FileWriter> created = create_output(*path);
    if (!created) return fail(*path, created.diagnostic());
    file->emplace(*std::move(created));
  }
  const Stopwatch stopwatch;
  auto summary = simulate_with_progress(
      model, simulated.options, arguments,
      samples ? SampleWriter(edited.book, simulated, *samples) : SampleSink());
  if (!summary) return fail(summary.diagnostic().message);
  simulated.summary = *std::move(summary);
  report.run_ms = stopwatch.milliseconds();
  report.totals = simulated.summary.totals;
  if (const Exit exit = conclude(edited.book, arguments, report, "trial"); exit != Exit::done)
    return exit;

  if (const auto failure = samples ? samples->commit() : std::nullopt)
    return fail(arguments.output, *failure);
  if (!page) return Exit::done;
  const std::string title = std::filesystem::path(arguments.input).filename();
  std::string assumptions;
  for (const auto* edits : {&arguments.edits, &arguments.spills, &arguments.variations}) {
    for (const std::string& edit : *edits) assumptions += edit + '\n';
  }
  auto failure = page->write(html_page(simulated, title, assumptions));
  if (!failure) failure = page->commit();
  return failure ? fail(arguments.html, *failure) : Exit::done;
}

Exit simulate_book(EditedBook& edited, const Arguments& arguments) {
  Workbook& book = edited.book;
  const auto outputs = find_areas(book, arguments.outputs, "--output");
  if (!outputs) return fail(outputs.diagnostic().message);

  Engine engine = make_engine(arguments);
  const Recalculation settings = settings_for(arguments);
  const Stopwatch compiling;
  const Expected<SimulationModel> model =
      compile_simulation(book, engine, areas_of(*outputs), areas_of(edited.varied), settings);
  if (!model) {
    return fail(
        model.diagnostic().message +
        (edited.varied.empty() ? "; --vary 'CELL=normal(5%,2%)' makes a cell uncertain" : ""));
  }
  ModelReport report = {edited.load_ms, settings.seed, compiling.milliseconds()};
  warn_of_idle_variations(edited, engine, areas_of(*outputs));

  auto options = options_for(book, arguments, model->outputs(), settings.seed);
  if (!options) return fail(options.diagnostic().message);
  Simulated simulated = {.options = *std::move(options)};
  std::vector<NamedArea> named = *outputs;
  named.insert(named.end(), edited.varied.begin(), edited.varied.end());
  name_columns(book, engine, *model, headings_of(named), simulated);
  if (const Exit exit = run_trials(edited, arguments, *model, simulated, report);
      exit != Exit::done) {
    return exit;
  }

  // Times stay off standard output, which one seed makes the same everywhere.
  if (!arguments.quiet) fmt::print(stderr, "{}{}", edited.edits, timing_of(book, report));
  if (arguments.json) {
    fmt::print("{}", simulation_json(simulated));
  } else {
    fmt::print(summary_stream(arguments), "{}", terminal_text(simulated));
  }
  return Exit::done;
}

}  // namespace

Exit run_simulate(const Arguments& arguments) {
  return with_edited_book(arguments,
                          [&](EditedBook& edited) { return simulate_book(edited, arguments); });
}

}  // namespace filldown::cli
