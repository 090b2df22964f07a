#include "edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "calculation.hpp"
#include "display.hpp"
#include "filldown/simulation.hpp"

namespace filldown::cli {
namespace {

constexpr std::uint64_t most_cells_shown = 12;

enum class EditKind : std::uint8_t { set, spill, vary };

/// Of a range, only the first cells.
std::vector<Target> parts_shown(const Target& target) {
  if (!target.constant.empty()) return {target};
  const Area& area = target.area;
  std::vector<Target> parts;
  for (std::uint64_t i = 0; i < std::min(cell_count(area), most_cells_shown); ++i) {
    const auto [row, column] = std::div(static_cast<int>(i), area.columns);
    parts.push_back({{area.sheet, area.row + row, area.column + column, 1, 1}});
  }
  return parts;
}

/// Quotes tell the text "1" from the number.
std::string show_entry(const Workbook& book, const Target& target) {
  const std::string entry = one_line(book.entry(target), 60);
  if (entry.empty()) return "(blank)";
  return entry.starts_with('\'') ? '"' + entry.substr(1) + '"' : entry;
}

Exit apply(EditedBook& edited, std::string_view edit, EditKind kind) {
  Workbook& book = edited.book;
  std::string& summary = edited.edits;
  const std::optional<Assignment> assignment = split_assignment(edit);
  if (!assignment) {
    return fail(std::string(edit) + ": an edit is written CELL=VALUE", Exit::bad_usage);
  }
  const std::string subject = one_line(edit, 100);
  const Expected<Target> target = book.find_target(assignment->cell);
  if (!target) return fail(subject, target.diagnostic());
  const std::vector<Target> parts = parts_shown(*target);
  std::vector<std::string> olds;
  for (const Target& part : parts) olds.push_back(show_entry(book, part));
  const auto refusal = kind == EditKind::vary
                           ? vary(book, *target, assignment->value)
                           : book.enter(*target, assignment->value, kind == EditKind::spill);
  if (refusal) return fail(subject, *refusal);
  if (kind == EditKind::vary) edited.varied.push_back({assignment->cell, target->area});

  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Target& part = parts[i];
    summary +=
        fmt::format("Set {}: {} -> {}\n",
                    one_line(part.constant.empty() ? book.address(part.area) : part.constant),
                    olds[i], show_entry(book, part));
  }
  if (const std::uint64_t cells = cell_count(target->area); cells > parts.size()) {
    summary += fmt::format("  and {} of {}\n", count_of(cells - parts.size(), "more cell"),
                           one_line(book.address(target->area)));
  }
  return Exit::done;
}

}  // namespace

std::optional<Assignment> split_assignment(std::string_view text) {
  // The first `=` that is not in a quoted sheet name; or, after an odd quote, the first of all.
  std::size_t at = 0;
  for (bool is_quoted = false; at < text.size() && (is_quoted || text[at] != '='); ++at) {
    if (text[at] == '\'') is_quoted = !is_quoted;
  }
  if (at == text.size()) at = text.find('=');
  if (at == std::string_view::npos) return {};
  return Assignment{std::string(text.substr(0, at)), std::string(text.substr(at + 1))};
}

Exit with_edited_book(const Arguments& arguments, const std::function<Exit(EditedBook&)>& work) {
  const Stopwatch loading;
  auto book = Workbook::open(arguments.input);
  if (!book) return fail(arguments.input, book.diagnostic());
  EditedBook edited = {*std::move(book), loading.milliseconds()};
  for (const auto& [kind, edits] :
       {std::pair(EditKind::set, &arguments.edits), std::pair(EditKind::spill, &arguments.spills),
        std::pair(EditKind::vary, &arguments.variations)}) {
    for (const std::string& edit : *edits) {
      if (const Exit exit = apply(edited, edit, kind); exit != Exit::done) return exit;
    }
  }
  return work(edited);
}

}  // namespace filldown::cli
