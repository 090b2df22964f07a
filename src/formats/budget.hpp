#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "filldown/limits.hpp"
#include "filldown/value.hpp"
#include "formats/io/failure.hpp"

namespace filldown::formats {

/// What one file may ask of memory. A few bytes can stand for billions of cells, so beside the
/// host's limits there are lower ones that grow with the file's own size. Readers ask before they
/// load, and stop at the first failure.
class Budget {
 public:
  Budget(const Limits& limits, std::uint64_t file_bytes);

  /// The size of all the file's parts.
  [[nodiscard]] Failure unpack(std::uint64_t bytes) const;
  [[nodiscard]] Failure add_sheet();
  /// Cells that hold a value or a formula. Sheets come one after another.
  [[nodiscard]] Failure add_cells(const Area& area);
  /// The same for the cache of a link, whose sheets have numbers of their own.
  [[nodiscard]] Failure add_linked_cells(Area area);
  /// The area that an array formula will fill.
  [[nodiscard]] Failure add_array(const Area& area);
  /// Anything else that takes more memory than the file spent on it.
  [[nodiscard]] Failure add_bytes(std::int64_t bytes);

 private:
  void reach(const Area& area);

  Limits limits_;
  std::int64_t file_bytes_;
  std::int64_t most_bytes_;
  std::int64_t bytes_ = 0;
  std::int64_t cells_ = 0;
  std::int32_t sheets_ = 0;
  std::int32_t sheet_ = -1;
  /// For each column of that sheet, the row below its latest cell.
  std::vector<std::int32_t> ends_;
};

/// Refuses a cell's text that is far longer than Excel allows: matching a pattern costs the product
/// of two lengths.
[[nodiscard]] Failure check_text_length(std::string_view text);

}  // namespace filldown::formats
