#include "formats/xlsx/sheet_layout.hpp"

namespace filldown::formats::xlsx {

void CellLog::put(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_.push_back(static_cast<std::uint8_t>(number | 0x80));
  bytes_.push_back(static_cast<std::uint8_t>(number));
}

void CellLog::append(const CellSpan& cell) {
  // A row out of order wraps around, and back again when it is read.
  put(static_cast<std::uint32_t>(cell.row - last_.row));
  put(static_cast<std::uint32_t>(cell.column));
  put(cell.master);
  std::uint64_t position = last_.end_tag.end;
  for (const std::uint64_t offset :
       {cell.start_tag.begin, cell.start_tag.end, cell.formula.begin, cell.formula.end,
        cell.content_end, cell.end_tag.begin, cell.end_tag.end}) {
    put(offset - position);
    position = offset;
  }
  last_ = cell;
}

std::uint64_t CellLog::Cursor::take() {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const std::uint8_t byte = *next_++;
    number |= std::uint64_t{byte & 0x7Fu} << shift;
    if (byte < 0x80) return number;
  }
}

const CellSpan& CellLog::Cursor::next() {
  cell_.row += static_cast<std::int32_t>(take());
  cell_.column = static_cast<std::int32_t>(take());
  cell_.master = static_cast<std::uint32_t>(take());
  std::uint64_t position = cell_.end_tag.end;
  for (std::uint64_t* offset :
       {&cell_.start_tag.begin, &cell_.start_tag.end, &cell_.formula.begin, &cell_.formula.end,
        &cell_.content_end, &cell_.end_tag.begin, &cell_.end_tag.end}) {
    *offset = position += take();
  }
  return cell_;
}

}  // namespace filldown::formats::xlsx
