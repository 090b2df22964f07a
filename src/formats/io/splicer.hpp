// Changing a document while all the rest of it stays byte for byte.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "formats/io/byte_source.hpp"
#include "formats/io/failure.hpp"
#include "formats/io/xml_reader.hpp"

namespace filldown::formats {

/// Goes through a document once, copying or skipping its bytes. Offsets are those that an
/// `XmlReader` gave for the same document, and never go back. After a failure to read, every step
/// does nothing, and `finish` reports it.
class Splicer {
 public:
  /// Both are borrowed. The caller appends what is new to `out` between the steps.
  Splicer(ByteSource& source, std::string& out);

  void copy_to(std::uint64_t offset) { advance(offset, &out_); }
  void skip_to(std::uint64_t offset) { advance(offset, nullptr); }
  /// Copies what comes before `range`, and returns the range itself instead of copying it. The
  /// result is valid until the next `take`.
  std::string_view take(ByteRange range);
  /// Copies the rest.
  [[nodiscard]] Failure finish();

 private:
  void advance(std::uint64_t offset, std::string* target);
  bool refill();

  ByteSource& source_;
  std::string& out_;
  std::string buffer_;
  /// The part of `buffer_` that is still to be passed, and its offset in the document.
  std::string_view unread_;
  std::uint64_t position_ = 0;
  std::string taken_;
  Failure failure_;
};

/// Appends a well-formed start tag without its closing `>` or `/>`, and without the attributes of
/// the given names. As for a reader, a name with no prefix stands for that name under any.
void append_open_tag(std::string& out, std::string_view tag,
                     std::initializer_list<std::string_view> dropped_attributes = {});

/// Appends the end tag that goes with a start tag.
void append_close_tag(std::string& out, std::string_view tag);

}  // namespace filldown::formats
