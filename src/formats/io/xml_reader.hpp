// Streaming XML, with the byte offsets that let a writer change a document in place.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/io/byte_source.hpp"
#include "formats/io/failure.hpp"

struct XML_ParserStruct;

namespace filldown::formats {

class ZipReader;

/// Bytes of a document, counted from its start.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
};

/// An element's or attribute's name, split at its colon.
struct XmlName {
  explicit XmlName(const char* qualified) {
    const char* start = qualified;
    const char* end = qualified;
    for (; *end != '\0'; ++end) {
      if (*end == ':') start = end + 1;
    }
    prefix = {qualified, start};
    local = {start, end};
  }

  std::string_view qualified() const { return {prefix.data(), prefix.size() + local.size()}; }

  /// With its colon; empty if the name has none.
  std::string_view prefix;
  std::string_view local;
};

struct XmlAttribute {
  XmlName name;
  std::string_view value;
};

/// A start tag. It is valid during the call that receives it.
struct XmlElement {
  XmlName name;
  std::span<const XmlAttribute> attributes;
  /// The root's is 1.
  std::size_t depth;

  /// The attribute of this name, under any prefix.
  std::optional<std::string_view> find(std::string_view local) const;
  /// Empty if there is no such attribute.
  std::string_view get(std::string_view local) const { return find(local).value_or(""); }
  /// An xsd:boolean.
  bool flag(std::string_view local, bool absent = false) const;
};

/// Reads one document, and calls a subclass for its elements. A document type is refused, and with
/// it every entity, internal or external.
class XmlReader {
 public:
  static constexpr std::size_t max_depth = 256;
  /// Declarations that are in force at once.
  static constexpr std::size_t max_namespaces = 256;
  /// For a tag, a comment, or the text of an element.
  static constexpr std::size_t max_token_bytes = std::size_t{16} << 20;

  virtual ~XmlReader() = default;

  /// `part` names the document in messages.
  [[nodiscard]] Failure read(ByteSource& source, const std::string& part);
  [[nodiscard]] Failure read(const ZipReader& archive, const std::string& part);
  /// Whether UTF-8 can be spliced into the document that was read.
  bool is_utf8() const { return is_utf8_; }

 protected:
  virtual void start_element(const XmlElement& element) = 0;
  virtual void end_element(const XmlName& /*name*/) {}

  /// Of the element that starts or ends. The root's is 1.
  std::size_t depth() const { return depth_; }
  /// The tag being reported. The end of `<a/>` is the empty range after it.
  ByteRange tag() const;
  /// What a prefix, with its colon, stands for here. Empty if it is not declared.
  std::string_view namespace_of(std::string_view prefix) const;
  /// Appends all text to `target` from now on, or drops it if `target` is null.
  void capture_text(std::string* target) { text_ = target; }
  /// Ends the reading with success. The rest is only unpacked, for the sake of its checksum.
  void skip_rest();
  /// Ends the reading. The first failure is the one reported.
  void fail(Diagnostic diagnostic);
  /// Ends the reading if a step failed. Says whether it may go on.
  bool check(const Failure& failure) {
    if (failure) fail(*failure);
    return !failure;
  }

 private:
  struct Callbacks;
  struct Namespace {
    std::string prefix;
    std::string uri;
    std::size_t depth = 0;
  };

  XML_ParserStruct* parser_ = nullptr;
  std::size_t depth_ = 0;
  std::vector<XmlAttribute> attributes_;
  /// Kept here because expat's own namespace mode copies the URI into every name.
  std::vector<Namespace> namespaces_;
  std::string* text_ = nullptr;
  Failure failure_;
  std::exception_ptr exception_;
  bool is_stopped_ = false;
  bool is_utf8_ = true;
};

/// For a small document whose start tags say all.
[[nodiscard]] Failure for_each_element(const ZipReader& archive, const std::string& part,
                                       const std::function<void(const XmlElement&)>& visit);

}  // namespace filldown::formats
