#include <cmath>
#include <fstream>
#include <map>
#include <random>

#include "bench/models.hpp"
#include "filldown/geometry.hpp"

namespace filldown::bench {
namespace {

std::optional<Diagnostic> read_scenarios(const std::string& path, const Workbook& book,
                                         Model& model) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return Diagnostic{Diagnostic::Cause::system, path + " cannot be read"};
  cli::CsvReader reader(file);
  Expected<cli::CsvRows> rows = reader.next();
  if (!rows) return rows.diagnostic();
  if (rows->size() == 0) return Diagnostic{.message = path + " is empty"};
  const auto table = cli::ScenarioTable::open(*rows, reader.separator(), book);
  if (!table) return table.diagnostic();
  for (const auto& input : table->inputs()) model.inputs.push_back(input.cell);
  model.columns.assign(model.inputs.size(), cli::ValueColumn(0));

  for (std::size_t first = 1; rows && rows->size() > 0; first = 0, rows = reader.next()) {
    const cli::Batch batch = {*rows, first, rows->size() - first};
    if (auto problem = table->check_widths(batch)) return problem;
    for (std::size_t i = 0; i < model.inputs.size(); ++i) {
      const auto part = table->read(batch, table->inputs()[i], *model.texts);
      if (!part) return part.diagnostic();
      auto& [numbers, tags] = model.columns[i];
      numbers.insert(numbers.end(), part->numbers.begin(), part->numbers.end());
      tags.insert(tags.end(), part->tags.begin(), part->tags.end());
    }
    model.count += batch.count;
  }
  if (!rows) return rows.diagnostic();
  return std::nullopt;
}

void draw_scenarios(const Workbook& book, const Outline& outline, std::uint64_t seed,
                    Model& model) {
  std::map<Cell, double, geometry::ReadingOrder> numbers;
  for (const Outline::Item& item : outline.inputs) {
    geometry::for_each_cell(item.area, [&](Cell cell) {
      const CellValue value = book.value(cell);
      if (const auto* number = std::get_if<double>(&value)) numbers.emplace(cell, *number);
    });
  }
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> factor(0.95, 1.05);
  std::vector<std::size_t> wholes;
  for (const auto& [cell, number] : numbers) {
    const bool is_whole = number == std::floor(number);
    if (is_whole) wholes.push_back(model.inputs.size());
    model.inputs.push_back(geometry::area_of(cell));
    for (double& x : model.columns.emplace_back(model.count).numbers) {
      x = is_whole ? number : number * factor(random);
    }
  }
  for (std::size_t k = 0; k < model.count && !wholes.empty(); ++k) {
    model.columns[wholes[random() % wholes.size()]].numbers[k] += 1;
  }
}

}  // namespace

Expected<Model> model_in_file(const std::string& path, const std::string& table,
                              const std::vector<std::string>& outputs, std::size_t count,
                              std::uint64_t seed) {
  Model model = {[path] { return Workbook::open(path); }};
  Expected<Workbook> book = model.open();
  if (!book) return book.diagnostic();
  Engine engine;
  const Outline outline = table.empty() || outputs.empty() ? book->outline(engine) : Outline();
  for (const std::string& name : outputs) {
    const Expected<Area> area = book->find_area(name);
    if (!area) return area.diagnostic();
    model.outputs.push_back(*area);
  }
  for (const Outline::Item& item : outline.outputs) {
    if (outputs.empty()) model.outputs.push_back(item.area);
  }
  if (table.empty()) {
    model.count = count;
    draw_scenarios(*book, outline, seed, model);
  } else if (auto problem = read_scenarios(table, *book, model)) {
    return *problem;
  }
  if (model.count == 0) return Diagnostic{.message = table + " has no scenario"};
  return model;
}

}  // namespace filldown::bench
