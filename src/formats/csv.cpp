#include "formats/csv.hpp"

#include "formats/io/text.hpp"
#include "workbook/contents.hpp"
#include "workbook/geometry.hpp"
#include "workbook/iso_dates.hpp"

namespace filldown::formats {
namespace {

/// One stray value in a sheet's last cell would otherwise cost 17 GB of commas.
constexpr std::int64_t max_fields = 200'000'000;
constexpr std::size_t block_bytes = std::size_t{1} << 18;

/// Quotes do not stop a spreadsheet from running such a field; an apostrophe before it does.
bool looks_like_formula(std::string_view text) {
  text = trim(text);
  return !text.empty() && std::string_view("=+-@").find(text.front()) != std::string_view::npos;
}

void append_text(std::string& out, std::string_view text) {
  // Semicolons and tabs separate fields for some readers.
  const bool needs_quotes = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  if (needs_quotes) out += '"';
  if (looks_like_formula(text)) out += '\'';
  for (const char c : text) {
    if (c == '"') out += '"';
    out += c;
  }
  if (needs_quotes) out += '"';
}

}  // namespace

void append_csv_field(std::string& out, const CellValue& value, const CellFormat& format,
                      Dialect::Epoch epoch) {
  if (const auto* number = std::get_if<double>(&value)) {
    const auto date = workbook::iso_text(*number, format, epoch);
    if (!date) return append_number(out, *number);
    out += *date;
  }
  if (const auto* boolean = std::get_if<bool>(&value)) out += *boolean ? "TRUE" : "FALSE";
  if (const auto* text = std::get_if<std::string>(&value)) append_text(out, *text);
  if (const auto* error = std::get_if<Error>(&value)) out += to_string(*error);
}

Failure write_csv(const workbook::Model& model, std::int32_t sheet, FileWriter& file) {
  const Area used = model.used_area(sheet);
  if (workbook::cell_count(used) > max_fields) {
    return past_limit("the sheet spans more than the limit of " + std::to_string(max_fields) +
                      " CSV fields");
  }
  // Many cells may share one long text.
  const std::int64_t most_bytes = model.contents().limits.unpacked_bytes;
  std::int64_t bytes = 0;
  std::string block;
  for (std::int32_t row = 0; row < used.rows; ++row) {
    for (std::int32_t column = 0; column < used.columns; ++column) {
      if (column > 0) block += ',';
      const Cell cell = {sheet, row, column};
      if (const Value value = model.value(cell); value.tag != Tag::blank) {
        append_csv_field(block, model.cell_value(value), model.formats().at(cell),
                         model.dialect().epoch);
      }
      if (block.size() < block_bytes) continue;
      if ((bytes += std::ssize(block)) > most_bytes) {
        return past_limit("the CSV file would pass the limit of " + std::to_string(most_bytes) +
                          " bytes");
      }
      if (auto failure = file.write(block)) return failure;
      block.clear();
    }
    block += "\r\n";
  }
  return file.write(block);
}

}  // namespace filldown::formats
