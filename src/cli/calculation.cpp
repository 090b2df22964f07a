#include "calculation.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <random>
#include <set>

#include "display.hpp"

namespace filldown::cli {
namespace {

constexpr std::size_t most_warnings = 20;
constexpr std::size_t most_cycle_areas = 8;

Backend find_backend(std::string_view name) {
  for (const Backend backend : {Backend::cpu, Backend::opencl, Backend::reference}) {
    if (backend_name(backend) == name) return backend;
  }
  return Backend::automatic;
}

/// In days since 1970-01-01.
double local_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local = {};
  ::localtime_r(&now, &local);
  return static_cast<double>(now + local.tm_gmtoff) / 86'400;
}

/// Empty if there is none.
std::string selected_device(Engine& engine) {
  for (const DeviceInfo& device : engine.devices()) {
    if (device.selected) return device.name;
  }
  return {};
}

void warn_of_fallbacks(Engine& engine, const Report& report) {
  if (selected_device(engine).empty()) {
    return warn("there is no usable OpenCL device, so the CPU was used; see `filldown devices`");
  }
  std::set<std::string_view> reasons;
  for (const GroupReport& group : report.groups) {
    const std::string& reason = group.outcome.fallback_reason;
    if (!reason.empty() && reasons.insert(reason).second && reasons.size() <= most_warnings) {
      warn("some groups ran on the CPU: " + reason);
    }
  }
}

std::string describe(const Workbook& book, const Cycle& cycle) {
  std::string text = "a circular reference was not calculated:";
  for (const Area& area :
       std::span(cycle.areas).first(std::min(cycle.areas.size(), most_cycle_areas))) {
    text += ' ' + book.address(area);
  }
  return text + (cycle.areas.size() > most_cycle_areas ? " ..." : "") + "; --iterate calculates it";
}

std::string_view describe(Warning::Result result) {
  if (result == Warning::Result::saved_value) return "keeps its saved value";
  return result == Warning::Result::error ? "is an error, as is all that reads it"
                                          : "holds the value of its last step";
}

std::string describe(const Workbook& book, const Warning& warning) {
  const Area& area = warning.area;
  if (area.rows == 0) return warning.reason;
  return fmt::format("{} {}: {} ({})", book.address(area), describe(warning.result), warning.reason,
                     show_formula(warning.formula, 60));
}

}  // namespace

ProgressLine::ProgressLine(const Arguments& arguments)
    : is_wanted_(!arguments.quiet && ::isatty(STDERR_FILENO) == 1) {}

ProgressLine::~ProgressLine() {
  if (drawn_at_ > 0) std::fputs("\r\033[K", stderr);
}

bool ProgressLine::is_due() const {
  return is_wanted_ && stopwatch_.milliseconds() - drawn_at_ >= 100;
}

void ProgressLine::show(std::string_view done) {
  drawn_at_ = stopwatch_.milliseconds();
  fmt::print(stderr, "\r\033[KCalculating: {}", done);
}

Recalculation settings_for(const Arguments& arguments) {
  return {
      .backend = find_backend(arguments.backend),
      .seed = arguments.seed ? *arguments.seed : std::random_device()(),
      .number = arguments.trial.value_or(0),
      .now = arguments.now ? *arguments.now : local_now(),
      .cycles = arguments.iterate ? Cycles::iterate : Cycles::keep,
      .threads = arguments.threads,
      .memory_bytes = arguments.memory ? *arguments.memory << 20U : Recalculation().memory_bytes};
}

Engine make_engine(const Arguments& arguments) {
  return Engine({.threads = arguments.threads,
                 .cache_dir = arguments.cache_dir,
                 .device = arguments.device,
                 .allowed_devices = arguments.allowed_devices,
                 .denied_devices = arguments.denied_devices});
}

Expected<std::int32_t> choose_sheet(const Workbook& book, const Arguments& arguments) {
  if (!arguments.sheet) return 0;
  if (const auto sheet = book.find_sheet(*arguments.sheet)) return *sheet;
  std::string message =
      fmt::format("there is no sheet named \"{}\"; the sheets are", *arguments.sheet);
  for (const std::string& name : book.sheet_names()) message += fmt::format(" \"{}\"", name);
  return Diagnostic{.message = std::move(message)};
}

Calculation calculate(Workbook& book, Engine& engine, const Arguments& arguments,
                      const Recalculation& settings, std::span<const Area> only) {
  Calculation calculation{.settings = settings};
  {
    ProgressLine line(arguments);
    Progress progress;
    if (line.is_wanted()) {
      progress = [&](std::uint64_t done, std::uint64_t total) {
        if (!line.is_due() || total == 0) return;
        line.show(
            fmt::format("{}% of {}", std::min(done, total) * 100 / total, count_of(total, "cell")));
      };
    }
    const Stopwatch stopwatch;
    calculation.report = only.empty() ? book.recalculate(engine, settings, progress)
                                      : book.recalculate_only(engine, only, settings, progress);
    calculation.milliseconds = stopwatch.milliseconds();
  }
  calculation.counters = engine.counters();
  if (calculation.report.opencl_cells > 0) calculation.device = selected_device(engine);
  if (settings.backend == Backend::opencl) warn_of_fallbacks(engine, calculation.report);
  return calculation;
}

bool warn_of_uncalculated(const Workbook& book, const Report& report) {
  std::size_t count = 0;
  const auto show = [&](const auto& item) {
    if (++count <= most_warnings) warn(describe(book, item));
  };
  for (const Cycle& cycle : report.cycles) {
    if (!cycle.iterated) show(cycle);
  }
  // Errors come first, so that the limit does not hide them.
  for (const bool is_error : {true, false}) {
    for (const Warning& warning : report.warnings) {
      if ((warning.result == Warning::Result::error) == is_error) show(warning);
    }
  }
  if (count > most_warnings) {
    warn(fmt::format("and {} more, which `recalc --report` lists", count - most_warnings));
  }
  return count > 0;
}

}  // namespace filldown::cli
