#include "formats/xlsx/sheet_layout.hpp"

namespace filldown::formats::xlsx {
namespace {

/// Ten numbers of ten bytes.
constexpr std::size_t longest_entry = 100;

void put_varint(std::uint8_t*& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<std::uint8_t>(number | 0x80);
  *out++ = static_cast<std::uint8_t>(number);
}

std::uint64_t take_varint(const std::uint8_t*& in) {
  std::uint64_t number = *in & 0x7FU;
  for (int shift = 7; *in++ >= 0x80; shift += 7) number |= std::uint64_t{*in & 0x7FU} << shift;
  return number;
}

}  // namespace

std::size_t CellLog::start_after(std::size_t end) {
  const std::size_t room = block_bytes - end % block_bytes;
  return room <= longest_entry ? end + room : end;
}

void CellLog::append(const CellSpan& cell) {
  size_ = start_after(size_);
  if (size_ % block_bytes == 0) blocks_.emplace_back();
  std::uint8_t* const first = &blocks_.back()[size_ % block_bytes];
  std::uint8_t* out = first;
  // A row out of order wraps around, and back again when it is read.
  put_varint(out, static_cast<std::uint32_t>(cell.row - last_row_));
  put_varint(out, static_cast<std::uint32_t>(cell.column));
  put_varint(out, cell.master);
  put_varint(out, cell.start_tag.begin - last_end_);
  put_varint(out, cell.start_tag.size());
  put_varint(out, cell.formula.begin - cell.start_tag.end);
  put_varint(out, cell.formula.size());
  put_varint(out, cell.content_end - cell.formula.end);
  put_varint(out, cell.end_tag.begin - cell.content_end);
  put_varint(out, cell.end_tag.size());
  size_ += static_cast<std::size_t>(out - first);
  last_row_ = cell.row;
  last_end_ = cell.end_tag.end;
}

const CellSpan& CellLog::Cursor::next() {
  position_ = start_after(position_);
  const std::uint8_t* const first = &log_.blocks_[position_ / block_bytes][position_ % block_bytes];
  const std::uint8_t* in = first;
  cell_.row += static_cast<std::int32_t>(take_varint(in));
  cell_.column = static_cast<std::int32_t>(take_varint(in));
  cell_.master = static_cast<std::uint32_t>(take_varint(in));
  std::uint64_t offset = cell_.end_tag.end;
  cell_.start_tag.begin = offset += take_varint(in);
  cell_.start_tag.end = offset += take_varint(in);
  cell_.formula.begin = offset += take_varint(in);
  cell_.formula.end = offset += take_varint(in);
  cell_.content_end = offset += take_varint(in);
  cell_.end_tag.begin = offset += take_varint(in);
  cell_.end_tag.end = offset + take_varint(in);
  position_ += static_cast<std::size_t>(in - first);
  return cell_;
}

}  // namespace filldown::formats::xlsx
