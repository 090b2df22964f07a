#include "json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "display.hpp"

namespace filldown::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json group_json(const Workbook& book, const GroupReport& group) {
  Json json = {{"range", book.address(group.area)},
               {"formula", show_formula(group.formula)},
               {"cells", cell_count(group.area)},
               {"backend", backend_name(group.outcome.backend)},
               {"ms", group.milliseconds}};
  const Outcome& outcome = group.outcome;
  if (!outcome.fallback_reason.empty()) json["fallback_reason"] = outcome.fallback_reason;
  if (!outcome.build_log.empty()) json["build_log"] = outcome.build_log;
  return json;
}

Json warning_json(const Workbook& book, const Warning& warning) {
  constexpr const char* results[] = {"saved_value", "error", "last_step"};
  return {{"range", warning.area.rows > 0 ? book.address(warning.area) : ""},
          {"formula", show_formula(warning.formula)},
          {"reason", warning.reason},
          {"result", results[static_cast<int>(warning.result)]}};
}

Json obstacle_json(const Workbook& book, const Obstacle& obstacle) {
  return {{"range", obstacle.area.rows > 0 ? book.address(obstacle.area) : ""},
          {"reason", obstacle.reason}};
}

Json cycle_json(const Workbook& book, const Cycle& cycle) {
  Json ranges = Json::array();
  for (const Area& area : cycle.areas) ranges.push_back(book.address(area));
  return {
      {"ranges", std::move(ranges)}, {"iterated", cycle.iterated}, {"converged", cycle.converged}};
}

Json value_json(const CellValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number + 0.0;
  if (const auto* boolean = std::get_if<bool>(&value)) return *boolean;
  return std::holds_alternative<std::monostate>(value) ? Json() : Json(show_value(value));
}

Json item_json(const Workbook& book, const Outline::Item& item) {
  Json json = {{"name", item.name},
               {"range", item.area.rows > 0 ? book.address(item.area) : ""},
               {"label", item.label}};
  if (cell_count(item.area) == 1) {
    json["value"] = value_json(book.value({item.area.sheet, item.area.row, item.area.column}));
  }
  return json;
}

Json output_json(const Simulated& simulated, const OutputSummary& output) {
  Json json = {{"mean", output.mean},
               {"standard_error", output.standard_error},
               {"stdev", output.stdev},
               {"min", output.min},
               {"max", output.max}};
  for (std::size_t i = 0; i < output.percentiles.size(); ++i) {
    json[fmt::format("p{}", simulated.options.percentiles[i])] = output.percentiles[i];
  }
  json["numbers"] = output.numbers;
  json["errors"] = output.errors;
  json["others"] = output.others;
  if (output.numbers > 0) json["min_trial"] = output.min_trial;
  if (output.numbers > 0) json["max_trial"] = output.max_trial;
  if (output.errors > 0) json["error_trial"] = output.error_trial;
  const auto numbers = static_cast<double>(output.numbers);
  for (const auto& [value, below, above] : output.thresholds) {
    json["thresholds"].push_back({{"value", value},
                                  {"below", static_cast<double>(below) / numbers},
                                  {"above", static_cast<double>(above) / numbers}});
  }
  for (std::size_t i = 0; i < output.correlations.size(); ++i) {
    json["correlations"][simulated.varied[i].name] = output.correlations[i];
  }
  const auto& [edges, counts, below, above] = output.histogram;
  json["histogram"] = {{"edges", edges}, {"counts", counts}, {"below", below}, {"above", above}};
  return json;
}

template <class Item>
Json array_of(const Workbook& book, const std::vector<Item>& items,
              Json (*convert)(const Workbook&, const Item&)) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(book, item));
  return array;
}

}  // namespace

std::string report_json(const Workbook& book, const Calculation& calculation, FileTimes times) {
  const Report& report = calculation.report;
  Json json;
  json["load_ms"] = times.load_ms;
  json["recalc_ms"] = calculation.milliseconds;
  json["save_ms"] = times.save_ms;
  json["seed"] = calculation.settings.seed;
  if (!calculation.device.empty()) json["device"] = calculation.device;
  json["cells"] = {{"opencl", report.opencl_cells},
                   {"cpu", report.cpu_cells + report.reference_cells}};
  json["programs"] = {{"built", calculation.counters.programs_built},
                      {"from_memory", calculation.counters.programs_from_memory},
                      {"from_disk", calculation.counters.programs_from_disk}};
  json["unknown_cells"] = report.unknown_cells;
  json["warnings"] = array_of(book, report.warnings, warning_json);
  json["cycles"] = array_of(book, report.cycles, cycle_json);
  json["groups"] = array_of(book, report.groups, group_json);
  return to_text(json);
}

std::string report_json(const Workbook& book, const ModelReport& report) {
  const RunTotals& totals = report.totals;
  Json json;
  json["load_ms"] = report.load_ms;
  json["compile_ms"] = report.compile_ms;
  json["run_ms"] = report.run_ms;
  json["seed"] = report.seed;
  json["scenarios"] = {{"opencl", totals.scenarios.opencl},
                       {"cpu", totals.scenarios.cpu},
                       {"recalculated", totals.scenarios.recalculated}};
  json["obstacles"] = array_of(book, totals.obstacles, obstacle_json);
  if (!totals.fallback_reason.empty()) json["fallback_reason"] = totals.fallback_reason;
  json["unsettled"] = totals.unsettled;
  json["warnings"] = array_of(book, totals.warnings, warning_json);
  return to_text(json);
}

std::string readings_json(std::span<const Reading> readings) {
  Json json = Json::object();
  for (const auto& [name, rows] : readings) {
    Json table = Json::array();
    for (const std::vector<CellValue>& row : rows) {
      Json& line = table.emplace_back(Json::array());
      for (const CellValue& value : row) line.push_back(value_json(value));
    }
    json[name] =
        rows.size() == 1 && rows[0].size() == 1 ? std::move(table[0][0]) : std::move(table);
  }
  return to_text(json);
}

std::string simulation_json(const Simulated& simulated) {
  Json json = {{"trials", simulated.options.trials}, {"seed", simulated.options.seed}};
  for (std::size_t i = 0; i < simulated.outputs.size(); ++i) {
    json["outputs"][simulated.outputs[i].name] =
        output_json(simulated, simulated.summary.outputs[i]);
  }
  return to_text(json);
}

std::string solution_json(const Solution& solution) {
  return to_text({{"value", solution.value}, {"reached", solution.reached}});
}

std::string outline_json(const Workbook& book, const Outline& outline) {
  return to_text({{"inputs", array_of(book, outline.inputs, item_json)},
                  {"random", array_of(book, outline.random, item_json)},
                  {"outputs", array_of(book, outline.outputs, item_json)}});
}

std::string functions_json(std::span<const FunctionInfo> functions) {
  Json array = Json::array();
  for (const FunctionInfo& function : functions) {
    array.push_back({{"name", function.name},
                     {"device", function.device},
                     {"signature", function.signature},
                     {"family", function.family},
                     {"summary", function.summary}});
  }
  return to_text(array);
}

}  // namespace filldown::cli
