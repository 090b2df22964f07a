#include "csv_reader.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <new>
#include <span>
#include <utility>

namespace filldown::cli {
namespace {

constexpr std::size_t csv_block_bytes = 1 << 16;
constexpr int blocks_at_a_time = 16;
/// A quote that is never closed would otherwise take in all the file.
constexpr std::size_t most_row_bytes = 16 << 20;
constexpr std::string_view separators = ",;\t|";

/// With no zero. It has no early exit, so that it vectorises.
bool is_ascii(std::string_view text) {
  char marks = 0;
  for (const char c : text) marks = static_cast<char>(marks | c | (c - 1));
  return (marks & 0x80) == 0;
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  return text.find('\0') == std::string_view::npos &&
         utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), nullptr, 0, utf8proc_option_t{}) >= 0;
}

Diagnostic not_utf8(std::uint64_t row) {
  return fault_in_row(row, "this is not text in UTF-8; save the table as \"CSV UTF-8\"");
}

}  // namespace

Diagnostic fault_in_row(std::uint64_t number, std::string_view message) {
  return {.message = fmt::format("row {}: {}", number, message)};
}

CsvReader::CsvReader(std::istream& stream) : stream_(stream) {
  csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_blk_size(&parser_, csv_block_bytes);
}

CsvReader::~CsvReader() { csv_free(&parser_); }

Expected<CsvRows> CsvReader::next() {
  for (int blocks = 0; !has_ended_ && (blocks < blocks_at_a_time || rows_.size() == 0); ++blocks) {
    if (auto problem = read_block()) return *problem;
  }
  CsvRows rows = std::exchange(rows_, {});
  const auto unfinished = std::span(rows.starts_).subspan(std::exchange(first_field_, 0));
  rows_.bytes_.reserve(rows.bytes_.size());
  rows_.bytes_.append(rows.bytes_, unfinished.front());
  for (const std::uint32_t start : unfinished.subspan(1)) {
    rows_.starts_.push_back(start - unfinished.front());
  }
  if (is_ascii(rows.bytes_)) return rows;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < rows.width(row); ++column) {
      if (!is_utf8(rows.field(row, column))) return not_utf8(rows.number(row));
    }
  }
  return rows;
}

std::optional<Diagnostic> CsvReader::read_block() {
  const bool is_first = block_.empty();
  block_.resize(csv_block_bytes);
  stream_.read(block_.data(), std::ssize(block_));
  if (stream_.bad()) return Diagnostic{Diagnostic::Cause::system, "cannot read the file"};
  std::string_view text(block_.data(), static_cast<std::size_t>(stream_.gcount()));
  // UTF-16 and workbooks would otherwise seem to have stray quotes.
  if (is_first && text.find('\0') != std::string_view::npos) return not_utf8(1);
  if (is_first) text = choose_separator(text);
  has_ended_ = stream_.eof();

  row_bytes_ += text.size();
  if (csv_parse(&parser_, text.data(), text.size(), end_field, end_row, this) != text.size()) {
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    return fault_in_row(row_number_,
                        "a field that has a \" needs quotes around it, and \"\" for it");
  }
  if (has_ended_ && csv_fini(&parser_, end_field, end_row, this) != 0) {
    return fault_in_row(row_number_, "a quote is not closed");
  }
  if (row_bytes_ > most_row_bytes) {
    return fault_in_row(row_number_, "a row may have at most 16 MiB; is a quote not closed?");
  }
  return {};
}

std::string_view CsvReader::choose_separator(std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  // Excel's own way to name it.
  if (start.starts_with("sep=") && start.find_first_of("\r\n") == 5) {
    csv_set_delim(&parser_, static_cast<unsigned char>(start[4]));
    return start.substr(5);
  }
  std::array<std::size_t, separators.size()> counts = {};
  bool is_quoted = false;
  for (const char c : start.substr(std::min(start.find_first_not_of(" \t\r\n"), start.size()))) {
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (c == '\r' || c == '\n') break;
    if (const std::size_t at = separators.find(c); at != std::string_view::npos) ++counts[at];
  }
  const auto commonest =
      static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
  csv_set_delim(&parser_, static_cast<unsigned char>(separators[commonest]));
  return start;
}

void CsvReader::end_field(void* bytes, std::size_t size, void* reader) {
  CsvRows& rows = static_cast<CsvReader*>(reader)->rows_;
  rows.bytes_ += std::string_view(static_cast<const char*>(bytes), size);
  rows.starts_.push_back(static_cast<std::uint32_t>(rows.bytes_.size()));
}

void CsvReader::end_row(int ending, void* reader) {
  CsvReader& self = *static_cast<CsvReader*>(reader);
  CsvRows& rows = self.rows_;
  const auto end = static_cast<std::uint32_t>(rows.starts_.size() - 1);
  const bool follows_return = std::exchange(self.last_ending_, ending) == '\r';
  if (follows_return && ending == '\n' && end == self.first_field_) return;
  if (rows.starts_[end] == rows.starts_[self.first_field_]) {
    rows.starts_.resize(self.first_field_ + 1);
  } else {
    rows.rows_.push_back({self.row_number_, std::exchange(self.first_field_, end), end});
  }
  ++self.row_number_;
  self.row_bytes_ = 0;
}

}  // namespace filldown::cli
