// Opening a workbook with `--set`, `--spill` and `--vary`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

struct Assignment {
  std::string cell;
  std::string value;
};

/// Of `CELL=VALUE`.
std::optional<Assignment> split_assignment(std::string_view text);

/// With the name that the user gave.
struct NamedArea {
  std::string name;
  Area area;
};

struct EditedBook {
  Workbook book;
  double load_ms = 0;
  /// A line for each cell or constant that was set, with what it held and what it holds.
  std::string edits = {};
  std::vector<NamedArea> varied = {};
};

/// Prints why, if the file cannot be opened or an edit is refused.
Exit with_edited_book(const Arguments& arguments, const std::function<Exit(EditedBook&)>& work);

}  // namespace filldown::cli
