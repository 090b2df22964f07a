#include "formats/budget.hpp"

#include <algorithm>
#include <limits>

#include "workbook/geometry.hpp"

namespace filldown::formats {
namespace {

constexpr std::int32_t max_sheets = 1 << 16;
constexpr std::size_t max_text_bytes = std::size_t{256} << 10;

// Any file may have a share of the host's limit, and then so much for each of its own bytes.
constexpr std::int64_t unpacked_share = 64;
constexpr std::int64_t max_unpacked_per_byte = 200;
constexpr std::int64_t cells_share = 16;
constexpr std::int64_t max_cells_per_byte = 32;

// About what a workbook spends. It stores blanks to bridge a gap in a column, or starts a new
// piece.
constexpr std::int64_t cell_bytes = 9;
constexpr std::int64_t column_bytes = 16 * cell_bytes;
constexpr std::int32_t costliest_gap = 64;
// The result is held, stored, listed as changed and written out.
constexpr std::int64_t array_cell_bytes = 4 * cell_bytes;

// Keeps the sums here from overflowing, whatever limits a host sets.
constexpr std::int64_t boundless = std::numeric_limits<std::int64_t>::max() / 1024;

}  // namespace

Budget::Budget(const Limits& limits, std::uint64_t file_bytes)
    : limits_(limits),
      file_bytes_(static_cast<std::int64_t>(std::min<std::uint64_t>(file_bytes, boundless))),
      most_bytes_(cell_bytes *
                  (std::clamp<std::int64_t>(limits.file_cells, 0, boundless) / cells_share +
                   max_cells_per_byte * file_bytes_)) {}

Failure Budget::unpack(std::uint64_t bytes) const {
  const std::int64_t for_size =
      limits_.unpacked_bytes / unpacked_share + max_unpacked_per_byte * file_bytes_;
  const std::int64_t most = std::min(limits_.unpacked_bytes, for_size);
  if (std::cmp_less_equal(bytes, most)) return {};
  return past_limit("the file unpacks to more than the limit of " + std::to_string(most) +
                    (most == for_size ? " bytes for a file of its size" : " bytes"));
}

Failure Budget::add_sheet() {
  if (++sheets_ <= max_sheets) return {};
  return past_limit("the file has more than the limit of " + std::to_string(max_sheets) +
                    " sheets");
}

Failure Budget::add_cells(const Area& area) {
  cells_ += workbook::cell_count(area);
  if (cells_ > limits_.file_cells) {
    return past_limit("the file holds more than the limit of " +
                      std::to_string(limits_.file_cells) + " cells");
  }
  reach(area);
  std::int64_t stored = workbook::cell_count(area);
  for (std::int32_t column = area.column; column < workbook::end_column(area); ++column) {
    const std::int32_t gap = area.row - std::exchange(ends_[column], workbook::end_row(area));
    stored += gap < 0 ? costliest_gap : std::min(gap, costliest_gap);
  }
  return add_bytes(stored * cell_bytes);
}

Failure Budget::add_linked_cells(Area area) {
  area.sheet += max_sheets;
  return add_cells(area);
}

Failure Budget::add_array(const Area& area) {
  reach(area);
  // One that is past the limit on arrays is never calculated.
  const std::int64_t cells = workbook::cell_count(area);
  return add_bytes(cells > limits_.array_cells ? area.columns * column_bytes
                                               : cells * array_cell_bytes);
}

Failure Budget::add_bytes(std::int64_t bytes) {
  bytes_ += bytes;
  if (bytes_ <= most_bytes_) return {};
  return past_limit("repeats, arrays or far-flung cells need more room than the limit of " +
                    std::to_string(most_bytes_ / cell_bytes) + " cells for a file of this size");
}

/// A sheet has something for each column up to its last.
void Budget::reach(const Area& area) {
  if (std::exchange(sheet_, area.sheet) != area.sheet) ends_.clear();
  const std::int64_t added = workbook::end_column(area) - std::ssize(ends_);
  if (added <= 0) return;
  ends_.resize(static_cast<std::size_t>(workbook::end_column(area)));
  bytes_ += added * column_bytes;
}

Failure check_text_length(std::string_view text) {
  if (text.size() <= max_text_bytes) return {};
  return past_limit("a cell's text is longer than the limit of " + std::to_string(max_text_bytes) +
                    " bytes");
}

}  // namespace filldown::formats
