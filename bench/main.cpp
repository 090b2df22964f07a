// filldown-bench: times the public API, after checking its results.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <new>
#include <optional>

#include "bench/across.hpp"
#include "bench/bandwidth.hpp"
#include "bench/batch.hpp"
#include "bench/command_line.hpp"
#include "bench/measure.hpp"
#include "bench/model_speed.hpp"
#include "bench/qualify.hpp"
#include "bench/report.hpp"
#include "bench/save.hpp"
#include "bench/workloads.hpp"

namespace filldown::bench {
namespace {

constexpr int growth = 10;
constexpr int narrow_window = 100;
constexpr int wide_window = 10'000;
// Beyond this, one quadratic workload would hold up all the others for minutes.
constexpr int most_quadratic_rows = 20'000;
// Less than this stays in the caches.
constexpr std::size_t fewest_bytes_from_memory = std::size_t{8} << 20;

void complain(std::string_view subject, std::string_view problem) {
  fmt::print(stderr, "filldown-bench: {}: {}\n", subject, problem);
}

bool matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

std::optional<std::vector<Workload>> choose_workloads(const Arguments& args) {
  const bool is_all = args.names.empty() && args.formulas.empty();
  if (is_all && !args.scaling) return args.across ? range_shapes() : standard_workloads();
  std::vector<Workload> known = is_all ? std::vector<Workload>() : standard_workloads();
  for (const auto family : {range_shapes, array_shapes, loop_shapes}) {
    for (Workload& shape : family()) known.push_back(std::move(shape));
  }
  if (is_all) return known;
  std::vector<Workload> chosen;
  for (const std::string& pattern : args.names) {
    const std::size_t before = chosen.size();
    std::copy_if(known.begin(), known.end(), std::back_inserter(chosen),
                 [&](const Workload& workload) { return matches(pattern, workload.name); });
    if (chosen.size() == before) {
      complain(pattern, "no such workload; --list '*' names them all");
      return std::nullopt;
    }
  }
  if (!args.formulas.empty()) {
    chosen.push_back(custom_workload("formula", args.formulas));
    chosen.back().is_array = args.are_arrays;
  }
  return chosen;
}

class Benchmark {
 public:
  explicit Benchmark(const Arguments& args) : args_(args), report_(args.json) {}

  bool failed() const { return failed_; }

  void print_speed(const Workload& workload, int rows) {
    std::optional<Batch> batch = prepare_unless_slow(workload, rows);
    if (!batch) return;
    if (!args_.save_dir.empty()) {
      const std::string path = args_.save_dir + '/' + workload.name + ".tsv";
      if (!save(*batch, path)) {
        complain(path, "cannot be written");
        failed_ = true;
      }
    }
    const double to_ns_per_cell = 1e9 / static_cast<double>(batch->cells);
    for (const std::string& backend : args_.backends) {
      const std::optional<Measurement> m = run(workload, *batch, backend);
      if (!m) continue;
      report_.print({{"workload", workload.name},
                     {"backend", backend},
                     {"rows", std::int64_t{batch->rows}},
                     {"ns_per_cell", m->warm.median * to_ns_per_cell},
                     {"opencl_share", m->opencl_share},
                     {"median_ms", m->warm.median * 1e3},
                     {"spread", m->warm.spread},
                     {"cold_ms", m->cold * 1e3},
                     {"cached_ns_per_cell", m->cached.median * to_ns_per_cell},
                     {"peak_bytes", m->peak_bytes},
                     bandwidth_share(*batch, m->warm.median)});
    }
  }

  void print_sweep(const Workload& workload, int rows) {
    if (rows / growth >= workload.most_rows) return;
    std::optional<Batch> batch = prepare_unless_slow(workload, rows);
    if (!batch) return;
    const std::optional<Measurement> cpu = run(workload, *batch, "cpu");
    const std::optional<Measurement> device = cpu ? run(workload, *batch, "opencl") : cpu;
    const std::optional<Measurement> chosen = device ? run(workload, *batch, "auto") : device;
    if (!chosen) return;
    const double to_ns_per_cell = 1e9 / static_cast<double>(batch->cells);
    const bool device_wins = device->opencl_share > 0 && device->warm.median < cpu->warm.median;
    const double best = (device_wins ? device : cpu)->warm.median;
    report_.print({{"workload", workload.name},
                   {"rows", std::int64_t{batch->rows}},
                   {"cpu_ns_per_cell", cpu->warm.median * to_ns_per_cell},
                   {"opencl_ns_per_cell", device->warm.median * to_ns_per_cell},
                   {"auto_ns_per_cell", chosen->warm.median * to_ns_per_cell},
                   {"winner", std::string(device_wins ? "opencl" : "cpu")},
                   {"auto_ratio", chosen->warm.median / best}});
  }

  void print_scaling(const Workload& workload, int rows) {
    std::optional<Batch> small = prepare(workload, {rows, narrow_window});
    if (!small) return;
    const bool quadratic = is_quadratic(*small);
    std::optional<Batch> large;
    std::optional<Batch> wide;
    if (!quadratic) {
      large = prepare(workload, {rows * growth, narrow_window});
      if (workload.has_window()) wide = prepare(workload, {rows * growth, wide_window});
    }
    for (const std::string& backend : args_.backends) {
      Field cost{"ns_per_cell"};
      Field share{"opencl_share"};
      Field time{"time_ratio"};
      Field memory{"memory_ratio"};
      Field window{"window_ratio"};
      if (large) {
        const std::optional<Measurement> few = run(workload, *small, backend);
        const std::optional<Measurement> many = few ? run(workload, *large, backend) : few;
        if (!many) continue;
        cost.value = few->warm.median * 1e9 / static_cast<double>(small->cells);
        share.value = few->opencl_share;
        time.value = many->warm.median / few->warm.median;
        memory.value = static_cast<double>(many->peak_bytes) / static_cast<double>(few->peak_bytes);
        if (const auto widened = wide ? run(workload, *wide, backend) : std::nullopt) {
          window.value = widened->warm.median / many->warm.median;
        }
      }
      report_.print({{"workload", workload.name},
                     {"backend", backend},
                     {"rows", std::int64_t{small->rows}},
                     cost,
                     share,
                     time,
                     memory,
                     window,
                     {"quadratic", quadratic}});
    }
  }

  void print_across(const Workload& workload) {
    const std::optional<Batch> batch = prepare(workload, {across_cells, narrow_window});
    if (!batch) return;
    for (const std::string& backend : args_.backends) {
      const AcrossTimes times = measure_across(*batch, options_for(backend));
      if (!times.failure.empty()) {
        complain(workload.name + " on " + backend, times.failure);
        failed_ = true;
        continue;
      }
      report_.print({{"workload", workload.name},
                     {"backend", backend},
                     {"down_ms", times.down * 1e3},
                     {"across_ratio", times.across / times.down},
                     {"by_cell_ratio", times.across_by_cell / times.down}});
    }
  }

 private:
  MeasureOptions options_for(const std::string& backend) const {
    return {.engine = args_.engine_options(),
            .backend = backend_named(backend),
            .seconds = args_.seconds,
            .time_cached = !args_.scaling && !args_.sweep};
  }

  std::optional<Batch> prepare(const Workload& workload, Size size) {
    Expected<Batch> batch = make_batch(workload, size, args_.seed);
    if (batch) return std::move(*batch);
    complain(workload.name, batch.diagnostic().message);
    failed_ = true;
    return std::nullopt;
  }

  std::optional<Batch> prepare_unless_slow(const Workload& workload, int rows) {
    std::optional<Batch> batch = prepare(workload, {rows, args_.window});
    const bool asked_for = !args_.names.empty() || !args_.formulas.empty();
    if (!batch || asked_for || batch->rows <= most_quadratic_rows || !is_quadratic(*batch)) {
      return batch;
    }
    complain(workload.name, "quadratic, so skipped; name it, or give fewer --rows");
    return std::nullopt;
  }

  Field bandwidth_share(const Batch& batch, double seconds) {
    Field share{"bandwidth_share"};
    const std::size_t bytes = batch.book.bytes() + batch.cells * (sizeof(double) + sizeof(Tag));
    if (bytes < fewest_bytes_from_memory) return share;
    if (bandwidth_ == 0) bandwidth_ = measure_bandwidth(args_.threads, args_.seconds);
    share.value = static_cast<double>(bytes) / seconds / bandwidth_;
    return share;
  }

  std::optional<Measurement> run(const Workload& workload, Batch& batch,
                                 const std::string& backend) {
    const MeasureOptions options = options_for(backend);
    Measurement measurement = measure(batch, options);
    const std::string subject = workload.name + " on " + backend;
    if (!measurement.failure.empty()) {
      complain(subject, measurement.failure);
      failed_ = true;
      return std::nullopt;
    }
    if (options.backend == Backend::opencl && !measurement.fallback_reason.empty()) {
      complain(subject, "used the CPU: " + measurement.fallback_reason);
    }
    return measurement;
  }

  const Arguments& args_;
  Report report_;
  // In bytes a second; 0 until it is needed.
  double bandwidth_ = 0;
  bool failed_ = false;
};

ExitStatus run(Arguments args) {
  if (!args.models.empty()) return time_models(args);
  if (args.qualify && args.names.empty() && args.formulas.empty()) {
    args.checks_functions = true;
    args.names.assign(main_workloads.begin(), main_workloads.end());
  }
  if (args.rows.empty() && args.sweep) {
    for (int rows = growth; rows <= Size{}.rows * growth; rows *= growth) args.rows.push_back(rows);
  }
  if (args.rows.empty() && !args.qualify)
    args.rows = {args.scaling ? Size{}.rows / growth : Size{}.rows};
  if (args.backends.empty()) {
    args.backends = {"cpu"};
    if (!args.scaling && !args.across)
      args.backends.insert(args.backends.end(), {"opencl", "auto"});
  }
  const std::optional<std::vector<Workload>> workloads = choose_workloads(args);
  if (!workloads) return exit_bad_usage;
  if (args.qualify && !args.list) return qualify(args, *workloads);

  Benchmark benchmark(args);
  for (const Workload& workload : *workloads) {
    if (args.list) {
      for (const FormulaColumn& formula : workload.formulas) {
        fmt::print("{:<26}  {}  {}\n", workload.name, formula.column, formula.text);
      }
      continue;
    }
    for (const int rows : args.rows) {
      if (args.scaling) {
        benchmark.print_scaling(workload, rows);
      } else if (args.across) {
        benchmark.print_across(workload);
      } else if (args.sweep) {
        benchmark.print_sweep(workload, rows);
      } else {
        benchmark.print_speed(workload, rows);
      }
    }
  }
  return benchmark.failed() ? exit_failed : exit_done;
}

}  // namespace
}  // namespace filldown::bench

int main(int argc, char** argv) {
  using namespace filldown::bench;
  const auto parsed = parse_arguments(argc, argv);
  if (const auto* status = std::get_if<ExitStatus>(&parsed)) return *status;
  try {
    return run(std::get<Arguments>(parsed));
  } catch (const std::bad_alloc&) {
    complain("--rows", "not enough memory");
    return exit_failed;
  }
}
