#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "commands.hpp"
#include "display.hpp"
#include "json.hpp"

namespace filldown::cli {
namespace {

/// A constant, a formula, or the size of a range.
std::string show_contents(const Workbook& book, const Outline::Item& item) {
  if (cell_count(item.area) > 1) return count_of(cell_count(item.area), "cell");
  const std::string entry =
      book.entry(item.area.rows > 0 ? Target{item.area} : *book.find_target(item.name));
  return one_line(entry.starts_with('\'') ? entry.substr(1) : entry, 40);
}

void print_items(const Workbook& book, std::string_view title, std::span<const Outline::Item> items,
                 std::size_t limit) {
  if (items.empty()) return;
  std::vector<std::array<std::string, 4>> lines;
  std::array<std::size_t, 4> widths = {};
  for (const auto& item : items.first(limit == 0 ? items.size() : std::min(limit, items.size()))) {
    lines.push_back(
        {one_line(item.name), item.area.rows > 0 ? one_line(book.address(item.area)) : "",
         item.label == item.name ? "" : one_line(item.label, 40), show_contents(book, item)});
    for (std::size_t i = 0; i < 3; ++i) widths[i] = std::max(widths[i], lines.back()[i].size());
  }
  fmt::print("{}\n", title);
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < 3; ++i) {
      if (widths[i] > 0) fmt::print("  {:{}}", line[i], widths[i]);
    }
    fmt::print("  {}\n", line[3]);
  }
  if (lines.size() < items.size()) {
    fmt::print("  ... and {} more; --limit 0 lists them\n", items.size() - lines.size());
  }
}

}  // namespace

Exit run_describe(const Arguments& arguments) {
  return with_edited_book(arguments, [&](EditedBook& edited) {
    Engine engine = make_engine(arguments);
    const Outline outline = edited.book.outline(engine);
    if (arguments.json) {
      fmt::print("{}", outline_json(edited.book, outline));
    } else if (outline.inputs.size() + outline.random.size() + outline.outputs.size() == 0) {
      fmt::print("No cell looks like an input or an output.\n");
    } else {
      print_items(edited.book, "Inputs", outline.inputs, arguments.limit);
      print_items(edited.book, "Random", outline.random, arguments.limit);
      print_items(edited.book, "Outputs", outline.outputs, arguments.limit);
    }
    return Exit::done;
  });
}

}  // namespace filldown::cli
