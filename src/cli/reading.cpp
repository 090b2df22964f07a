#include "reading.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "display.hpp"

namespace filldown::cli {
namespace {

constexpr std::uint64_t most_cells_read = 1 << 24;

}  // namespace

// A spill holds no blanks, so the first blank is past its edge.
Area spilled_area(const Workbook& book, Cell anchor) {
  const auto is_filled = [&](std::int32_t down, std::int32_t across) {
    return !std::holds_alternative<std::monostate>(
        book.value({anchor.sheet, anchor.row + down, anchor.column + across}));
  };
  Area area = {anchor.sheet, anchor.row, anchor.column, 1, 1};
  while (is_filled(area.rows, 0)) ++area.rows;
  while (is_filled(0, area.columns)) ++area.columns;
  return area;
}

Expected<Reader> Reader::find(Workbook& book, const Arguments& arguments) {
  Reader reader(book);
  for (const std::string& name : arguments.outputs) {
    const bool is_spill = name.ends_with('#');
    const Expected<Target> target = book.find_target(name.substr(0, name.size() - int{is_spill}));
    // That is the cause for a name that stands for a formula.
    if (!target && target.diagnostic().cause != Diagnostic::Cause::unsupported) {
      return Diagnostic{.message = fmt::format("--get {}: {}", name, target.diagnostic().message)};
    }
    const Area area = target && !is_spill ? target->area : Area{};
    if (cell_count(area) > most_cells_read) {
      return Diagnostic{.message = fmt::format("--get {}: it has more than {}", name,
                                               count_of(most_cells_read, "cell"))};
    }
    reader.readings_.push_back({name});
    reader.places_.push_back(area);
    if (area.rows > 0) reader.areas_.push_back(area);
  }
  return reader;
}

void Reader::read(std::size_t reading) {
  const Area& area = places_[reading];
  for (std::int32_t row = area.row; row < area.row + area.rows; ++row) {
    std::vector<CellValue>& values = readings_[reading].rows.emplace_back();
    for (std::int32_t column = area.column; column < area.column + area.columns; ++column) {
      values.push_back(book_.value({area.sheet, row, column}));
    }
  }
}

void Reader::read_cells() {
  for (std::size_t reading = 0; reading < readings_.size(); ++reading) read(reading);
}

Report Reader::calculate_names(Engine& engine, const Recalculation& recalculation) {
  std::vector<Area> anchors;
  for (std::size_t i = 0; i < readings_.size(); ++i) {
    if (places_[i].rows > 0) continue;
    // No file has a sheet with a bracket in its name.
    const Expected<std::int32_t> sheet = book_.add_sheet(fmt::format("[--get {}]", i + 1));
    if (!sheet) throw std::runtime_error(sheet.diagnostic().message);
    const std::string& name = readings_[i].name;
    const std::string a1 = book_.address({0, 0, 0, 1, 1});
    const std::string first_sheet = a1.substr(0, a1.rfind('!') + 1);
    const auto refusal = book_.set_formula(
        {*sheet}, name.find('!') == std::string::npos ? first_sheet + name : name, /*spills=*/true);
    if (refusal) throw std::runtime_error(name + ": " + refusal->message);
    anchors.push_back(places_[i] = {*sheet, 0, 0, 1, 1});
  }
  if (anchors.empty()) return {};
  Report report = book_.recalculate_only(engine, anchors, recalculation);
  for (std::size_t i = 0; i < readings_.size(); ++i) {
    if (!readings_[i].rows.empty()) continue;
    places_[i] = spilled_area(book_, {places_[i].sheet});
    read(i);
  }
  return report;
}

std::string Reader::text() const {
  std::string text;
  for (std::size_t i = 0; i < readings_.size(); ++i) {
    Cell cell = {places_[i].sheet, places_[i].row};
    for (const std::vector<CellValue>& row : readings_[i].rows) {
      if (readings_.size() > 1) text += one_line(readings_[i].name) + '\t';
      cell.column = places_[i].column;
      for (const CellValue& value : row) {
        text += show_cell(book_, cell, value) + '\t';
        ++cell.column;
      }
      text.back() = '\n';
      ++cell.row;
    }
  }
  return text;
}

}  // namespace filldown::cli
