#include "scenario_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "display.hpp"

namespace filldown::cli {
namespace {

Value interned(const CellValue& value, InternedTexts& texts) {
  if (const auto* number = std::get_if<double>(&value)) return Value::of_number(*number);
  if (const auto* boolean = std::get_if<bool>(&value)) return Value::of_boolean(*boolean);
  if (const auto* text = std::get_if<std::string>(&value)) return texts.intern(*text);
  if (const auto* error = std::get_if<Error>(&value)) return Value::of_error(*error);
  return {};
}

}  // namespace

Expected<ScenarioTable> ScenarioTable::open(const CsvRows& rows, char separator,
                                            const Workbook& book) {
  if (rows.size() == 0) return Diagnostic{.message = "the table is empty"};
  ScenarioTable table(separator, book);
  for (std::size_t i = 0; i < rows.width(0); ++i) table.headings_.emplace_back(rows.field(0, i));
  // Spreadsheets save the empty columns that have a format.
  while (table.headings_.back().empty()) table.headings_.pop_back();
  for (std::size_t column = 0; column < table.headings_.size(); ++column) {
    const std::string& heading = table.headings_[column];
    const auto target = book.find_heading(heading);
    if (!target) {
      return Diagnostic{.message = fmt::format("column \"{}\": {}", one_line(heading, 60),
                                               target.diagnostic().message)};
    }
    if (*target) table.inputs_.push_back({column, book.entry_reader(**target), (*target)->area});
  }
  if (table.inputs_.empty()) {
    return fault_in_row(rows.number(0),
                        fmt::format("no column names a cell, and the first is \"{}\"; the table "
                                    "must start with a header of names or addresses",
                                    one_line(table.headings_.front(), 60)));
  }
  return table;
}

void ScenarioTable::drop_input(const Area& cell) {
  std::erase_if(inputs_, [&](const Column& input) { return input.cell == cell; });
}

std::optional<Diagnostic> ScenarioTable::check_widths(const Batch& batch) const {
  for (std::size_t row = batch.first; row < batch.first + batch.count; ++row) {
    std::size_t width = batch.rows.width(row);
    while (width > headings_.size() && batch.rows.field(row, width - 1).empty()) --width;
    if (width == headings_.size()) continue;
    return fault_in_row(batch.rows.number(row),
                        fmt::format("it has {}, but the header has {}", count_of(width, "field"),
                                    headings_.size()));
  }
  return {};
}

Expected<ValueColumn> ScenarioTable::read(const Batch& batch, const Column& column,
                                          InternedTexts& texts) const {
  ValueColumn values(batch.count);
  // Texts and dates are slow to read, and often repeat. Plain numbers are neither.
  std::unordered_map<std::string_view, Value> known;
  for (std::size_t i = 0; i < batch.count; ++i) {
    const std::string_view field = batch.rows.field(batch.first + i, column.index);
    const auto found = known.empty() ? known.end() : known.find(field);
    Value value = found != known.end() ? found->second : Value{};
    if (found == known.end()) {
      const Expected<CellValue> typed = read_field(column, field);
      if (!typed) {
        return Diagnostic{.message = fmt::format("row {}, column \"{}\": \"{}\": {}",
                                                 batch.rows.number(batch.first + i),
                                                 headings_[column.index], one_line(field, 60),
                                                 typed.diagnostic().message)};
      }
      value = interned(*typed, texts);
      const auto is_plain = [](char c) { return c == '.' || (c >= '0' && c <= '9'); };
      if (value.tag == Tag::text ||
          (field.size() > 1 && !std::ranges::all_of(field.substr(1), is_plain))) {
        known.emplace(field, value);
      }
    }
    values.numbers[i] = value.number;
    values.tags[i] = value.tag;
  }
  return values;
}

Expected<CellValue> ScenarioTable::read_field(const Column& column, std::string_view field) const {
  if (field.starts_with('=')) {
    return Diagnostic{.message = "a table holds values, not formulas; for text, start it with '"};
  }
  Expected<CellValue> value = column.reader.read(field);
  // Semicolons are what spreadsheets save where 1,500 is one and a half, and 1.500 is not.
  if (!value || !std::holds_alternative<double>(*value) || separator_ != ';') return value;
  if (field.find(',') != std::string_view::npos) {
    return Diagnostic{.message = "this may be a decimal comma: write a number as in 1000.50"};
  }
  if (const double size = std::abs(std::get<double>(*value));
      size >= 1 && size < 1000 && field.size() > 4 && field[field.size() - 4] == '.' &&
      !field.ends_with('%')) {
    return Diagnostic{.message = "this point may mark thousands: leave it out, or add a 0"};
  }
  return value;
}

void ScenarioTable::append_field(std::string& out, std::string_view field) const {
  const auto needs_quotes = [](char c) {
    return c == ',' || c == ';' || c == '"' || static_cast<unsigned char>(c) < ' ';
  };
  const bool is_bare = std::ranges::none_of(field, needs_quotes);
  const bool may_be_formula =
      !field.empty() && std::string_view(" =+-@").find(field[0]) != std::string_view::npos;
  // A number keeps its spelling, and its sign is no formula.
  if (is_bare && (!may_be_formula || read_number(field, book_.dialect()))) {
    out += field;
  } else if (read_number(field, book_.dialect())) {
    out.append("\"").append(field).append("\"");
  } else {
    book_.append_csv_field(out, std::string(field));
  }
  out += ',';
}

}  // namespace filldown::cli
