// The wording that the commands share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "arguments.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

/// Prints an error, and returns `exit`.
Exit fail(std::string_view message, Exit exit = Exit::failed);
/// For an error about a file or an argument.
Exit fail(std::string_view subject, const Diagnostic& diagnostic);
void warn(std::string_view message);

/// Text from a workbook, made safe for one line of a terminal, and cut after about `most` bytes.
std::string one_line(std::string_view text, std::size_t most = std::string_view::npos);
/// With one `=` in front, cut as `one_line` does.
std::string show_formula(std::string_view formula, std::size_t most = std::string_view::npos);
/// Numbers have all their digits. Text is not quoted.
std::string show_value(const CellValue& value);
/// As that, on one line, with a date if the cell is formatted as one.
std::string show_cell(const Workbook& book, Cell cell, const CellValue& value);
/// With commas between thousands, five digits, and more if they are needed to show three of `unit`.
std::string show_figure(double x, double unit = 0);
/// Such as `12.5%`.
std::string show_share(std::uint64_t part, std::uint64_t whole);
/// Such as `1,000 cells` or `1 cell`.
std::string count_of(std::uint64_t count, std::string_view noun);

/// `results` and `texts` are those of a run.
CellValue with_own_text(Value value, const Results& results, const TextTable* texts);

/// As `--backend` spells it.
std::string_view backend_name(Backend backend);
std::uint64_t cell_count(const Area& area);

}  // namespace filldown::cli
