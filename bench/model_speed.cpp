#include "bench/model_speed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bench/models.hpp"
#include "bench/timing.hpp"
#include "filldown/model.hpp"

namespace filldown::bench {
namespace {

constexpr std::size_t checked_scenarios = 3;

CellValue cell_value(Value value, const TextTable* texts) {
  switch (value.tag) {
    case Tag::number: return value.number;
    case Tag::boolean: return value.number != 0;
    case Tag::error: return value.error();
    case Tag::text: return std::string(texts->text(static_cast<std::uint32_t>(value.text_id())));
    default: return {};
  }
}

class ModelTimer {
 public:
  ModelTimer(const Model& model, const Arguments& args, Backend backend)
      : model_(model), args_(args), engine_(args.engine_options()), settings_(model.settings) {
    settings_.backend = backend;
    for (const auto& [numbers, tags] : model.columns) {
      const bool is_plain = std::ranges::count(tags, Tag::number) == std::ssize(tags);
      columns_.push_back({numbers, is_plain ? std::span<const Tag>() : tags});
    }
  }

  Expected<Record> measure(Record record) {
    Expected<Workbook> book = model_.open();
    if (!book) return book.diagnostic();
    std::optional<Expected<CompiledModel>> compiled;
    const double compile_seconds = seconds_of(
        [&] { compiled = book->compile(engine_, model_.inputs, model_.outputs, settings_); });
    if (!*compiled) return compiled->diagnostic();
    const CompiledModel& model = **compiled;

    std::vector<cli::ValueColumn> memory(model.outputs().size(), cli::ValueColumn(model_.count));
    for (auto& [numbers, tags] : memory) results_.push_back({numbers, tags});
    const auto run = [&] {
      return model.run(columns_, results_,
                       {.count = model_.count, .seed = args_.seed, .texts = model_.texts.get()});
    };
    const Expected<RunOutcome> outcome = run();
    if (!outcome) return outcome.diagnostic();
    for (std::size_t k = 0; k < std::min(checked_scenarios, model_.count); ++k) {
      if (auto difference = check(model, *outcome, k)) return *difference;
    }

    const double seconds = time_repeatedly([&] { std::ignore = run(); }, args_.seconds).median;
    const double full_seconds = seconds_of([&] { recalculate(*book, 0); });
    std::size_t next = 0;
    const auto loop = [&] { set_and_recalculate(*book, model, next++ % model_.count); };
    const auto share = [&](std::uint64_t n) {
      return static_cast<double>(n) / static_cast<double>(model_.count);
    };
    std::string note = outcome->fallback_reason;
    const std::vector<Obstacle> host_cells = model.explain().host_cells;
    for (const std::vector<Obstacle>& causes : {host_cells, outcome->obstacles}) {
      if (!causes.empty()) note = book->address(causes[0].area) + ": " + causes[0].reason;
    }
    record.insert(record.end(),
                  {{"scenarios", static_cast<std::int64_t>(model_.count)},
                   {"ns_per_scenario", seconds * 1e9 * share(1)},
                   {"loop_ns_per_scenario", time_repeatedly(loop, args_.seconds / 4).median * 1e9},
                   {"opencl_share", share(outcome->scenarios.opencl)},
                   {"recalculated_share", share(outcome->scenarios.recalculated)},
                   {"host_groups", std::ssize(host_cells)},
                   {"compile_ms", compile_seconds * 1e3},
                   {"recalc_ms", full_seconds * 1e3},
                   {"note", note}});
    return record;
  }

 private:
  void recalculate(Workbook& book, std::size_t k) {
    Recalculation recalculation = settings_;
    recalculation.backend = Backend::cpu;
    recalculation.seed = args_.seed;
    recalculation.number = k;
    book.recalculate(engine_, recalculation);
  }

  void set_and_recalculate(Workbook& book, const CompiledModel& model, std::size_t k) {
    for (std::size_t i = 0; const auto& [numbers, tags] : model_.columns) {
      // The model was compiled, so its inputs can be set.
      std::ignore = book.set_value(model.inputs()[i++],
                                   cell_value({numbers[k], tags[k]}, model_.texts.get()));
    }
    recalculate(book, k);
  }

  std::optional<Diagnostic> check(const CompiledModel& model, const RunOutcome& outcome,
                                  std::size_t k) {
    if (std::ranges::binary_search(outcome.unsettled, k)) return std::nullopt;
    Expected<Workbook> book = model_.open();
    if (!book) return book.diagnostic();
    set_and_recalculate(*book, model, k);
    for (std::size_t i = 0; const Cell cell : model.outputs()) {
      if (cell_value(results_[i++][k], outcome.texts.get()) == book->value(cell)) continue;
      return Diagnostic{.message =
                            fmt::format("in scenario {}, {} differs from a recalculation", k,
                                        book->address({cell.sheet, cell.row, cell.column, 1, 1}))};
    }
    return std::nullopt;
  }

  const Model& model_;
  const Arguments& args_;
  Engine engine_;
  Recalculation settings_;
  std::vector<InputColumn> columns_;
  std::vector<Results> results_;
};

}  // namespace

ExitStatus time_models(const Arguments& args) {
  std::vector<std::string> names = args.models;
  if (names == std::vector<std::string>{"all"})
    names.assign(standard_models.begin(), standard_models.end());
  Report report(args.json);
  ExitStatus status = exit_done;
  const auto fail = [&](const std::string& name, const Diagnostic& problem) {
    fmt::print(stderr, "filldown-bench: {}: {}\n", name, problem.message);
    status = exit_failed;
  };
  for (const std::string& name : names) {
    const bool is_standard = std::ranges::count(standard_models, name) > 0;
    const std::size_t count = !args.rows.empty() ? args.rows.front() : is_standard ? 200'000 : 1024;
    const Expected<Model> model =
        is_standard ? standard_model(name, count, args.seed)
                    : model_in_file(name, args.table, args.outputs, count, args.seed);
    if (!model) {
      fail(name, model.diagnostic());
      continue;
    }
    for (const std::string& backend :
         args.backends.empty() ? std::vector<std::string>{"auto"} : args.backends) {
      const Expected<Record> record = ModelTimer(*model, args, backend_named(backend))
                                          .measure({{"model", name}, {"backend", backend}});
      record ? report.print(*record) : fail(name, record.diagnostic());
    }
  }
  return status;
}

}  // namespace filldown::bench
