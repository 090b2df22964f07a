#include "formats/io/xml_reader.hpp"

#include <expat.h>

#include <algorithm>
#include <memory>
#include <new>

#include "formats/io/text.hpp"
#include "formats/io/zip_reader.hpp"

namespace filldown::formats {
namespace {

constexpr int block_bytes = 1 << 18;

Diagnostic token_too_long() {
  return past_limit("an XML tag or text is longer than the limit of " +
                    std::to_string(XmlReader::max_token_bytes) + " bytes");
}

/// Less than all of `block` only at the end of the stream.
Expected<std::size_t> fill(std::span<char> block, ByteSource& source) {
  std::size_t filled = 0;
  while (filled < block.size()) {
    const auto size = source.read(block.subspan(filled));
    if (!size) return size;
    if (*size == 0) break;
    filled += *size;
  }
  return filled;
}

Failure drain(ByteSource& source) {
  std::string block(block_bytes, '\0');
  while (true) {
    const auto size = source.read(block);
    if (!size) return size.diagnostic();
    if (*size == 0) return {};
  }
}

}  // namespace

std::optional<std::string_view> XmlElement::find(std::string_view local) const {
  for (const auto& [candidate, value] : attributes) {
    if (candidate.local == local && candidate.prefix != "xmlns:") return value;
  }
  return {};
}

bool XmlElement::flag(std::string_view local, bool absent) const {
  const auto value = find(local);
  return value ? is_true(*value) : absent;
}

struct XmlReader::Callbacks {
  /// Expat may call back once more after it was stopped, and no exception may pass through it.
  template <class Action>
  static void guarded(void* state, Action action) {
    auto& reader = *static_cast<XmlReader*>(state);
    if (reader.is_stopped_) return;
    try {
      action(reader);
    } catch (...) {
      reader.exception_ = std::current_exception();
      reader.skip_rest();
    }
  }

  static void declare_namespace(XmlReader& reader, const XmlAttribute& attribute) {
    const auto& [name, uri] = attribute;
    if (name.prefix == "xmlns:") {
      // Writers start names with it. Expat has only checked that it can go on with one.
      const char first = name.local.empty() ? '0' : name.local.front();
      if (first != '_' && ((first | 0x20) < 'a' || (first | 0x20) > 'z')) {
        reader.fail(damaged("an XML prefix does not start with a letter from a to z"));
      }
      reader.namespaces_.push_back(
          {std::string(name.local) + ':', std::string(uri), reader.depth_});
    } else if (name.qualified() == "xmlns") {
      reader.namespaces_.push_back({"", std::string(uri), reader.depth_});
    }
  }

  static void start(void* state, const char* name, const char** attributes) {
    guarded(state, [&](XmlReader& reader) {
      if (++reader.depth_ > max_depth) {
        return reader.fail(past_limit("XML is nested deeper than the limit of " +
                                      std::to_string(max_depth) + " elements"));
      }
      reader.attributes_.clear();
      for (; *attributes != nullptr; attributes += 2) {
        reader.attributes_.push_back({XmlName(*attributes), attributes[1]});
        if (**attributes == 'x') declare_namespace(reader, reader.attributes_.back());
      }
      if (reader.namespaces_.size() > max_namespaces) {
        return reader.fail(past_limit("XML declares more than the limit of " +
                                      std::to_string(max_namespaces) + " namespaces"));
      }
      reader.start_element({XmlName(name), reader.attributes_, reader.depth_});
    });
  }

  static void end(void* state, const char* name) {
    guarded(state, [&](XmlReader& reader) {
      reader.end_element(XmlName(name));
      while (!reader.namespaces_.empty() && reader.namespaces_.back().depth == reader.depth_) {
        reader.namespaces_.pop_back();
      }
      --reader.depth_;
    });
  }

  static void text(void* state, const char* bytes, int size) {
    guarded(state, [&](XmlReader& reader) {
      if (reader.text_ == nullptr) return;
      reader.text_->append(bytes, static_cast<std::size_t>(size));
      if (reader.text_->size() > max_token_bytes) reader.fail(token_too_long());
    });
  }

  static void declaration(void* state, const char*, const char* encoding, int) {
    if (encoding != nullptr && !equal_ignoring_case(encoding, "utf-8")) {
      static_cast<XmlReader*>(state)->is_utf8_ = false;
    }
  }

  static void document_type(void* state, const char*, const char*, const char*, int) {
    guarded(state, [](XmlReader& reader) {
      reader.fail(unsupported("the file has an XML document type (DTD), which is never read"));
    });
  }
};

Failure XmlReader::read(ByteSource& source, const std::string& part) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  parser_ = parser.get();
  XML_SetUserData(parser_, this);
  XML_SetElementHandler(parser_, Callbacks::start, Callbacks::end);
  XML_SetCharacterDataHandler(parser_, Callbacks::text);
  XML_SetXmlDeclHandler(parser_, Callbacks::declaration);
  XML_SetStartDoctypeDeclHandler(parser_, Callbacks::document_type);

  std::uint64_t fed = 0;
  std::uint64_t parsed = 0;
  for (bool at_end = false; !at_end;) {
    auto* buffer = static_cast<char*>(XML_GetBuffer(parser_, block_bytes));
    if (buffer == nullptr) throw std::bad_alloc();
    const auto size = fill({buffer, block_bytes}, source);
    if (!size) return size.diagnostic();
    // Told of the last block, expat does not pass over it again to count lines.
    at_end = *size < block_bytes;
    // UTF-16 needs no declaration, and has a zero byte in its first `<`.
    if (fed == 0 && std::string_view(buffer, *size).substr(0, 4).find('\0') < 4) is_utf8_ = false;
    const XML_Status status = XML_ParseBuffer(parser_, static_cast<int>(*size), at_end);
    if (exception_) std::rethrow_exception(exception_);
    if (failure_) {
      failure_->message += " (in " + part + ")";
      return failure_;
    }
    if (is_stopped_) return drain(source);
    if (status != XML_STATUS_OK) {
      if (XML_GetErrorCode(parser_) == XML_ERROR_NO_MEMORY) throw std::bad_alloc();
      return damaged(part + " is not valid XML at line " +
                     std::to_string(XML_GetCurrentLineNumber(parser_)) + ": " +
                     XML_ErrorString(XML_GetErrorCode(parser_)));
    }
    // Expat holds an unfinished token in memory. The index is -1 while it waits for more of one.
    fed += *size;
    const XML_Index index = XML_GetCurrentByteIndex(parser_);
    if (index >= 0) parsed = static_cast<std::uint64_t>(index);
    if (!at_end && fed - parsed > max_token_bytes) return token_too_long();
  }
  return {};
}

Failure XmlReader::read(const ZipReader& archive, const std::string& part) {
  const auto source = archive.stream(part);
  return source ? read(**source, part) : source.diagnostic();
}

ByteRange XmlReader::tag() const {
  const auto begin = static_cast<std::uint64_t>(XML_GetCurrentByteIndex(parser_));
  return {begin, begin + static_cast<std::uint64_t>(XML_GetCurrentByteCount(parser_))};
}

std::string_view XmlReader::namespace_of(std::string_view prefix) const {
  const auto found = std::find_if(namespaces_.rbegin(), namespaces_.rend(),
                                  [&](const Namespace& known) { return known.prefix == prefix; });
  return found == namespaces_.rend() ? std::string_view() : found->uri;
}

void XmlReader::skip_rest() {
  is_stopped_ = true;
  XML_StopParser(parser_, XML_FALSE);
}

void XmlReader::fail(Diagnostic diagnostic) {
  if (!failure_) failure_ = std::move(diagnostic);
  skip_rest();
}

Failure for_each_element(const ZipReader& archive, const std::string& part,
                         const std::function<void(const XmlElement&)>& visit) {
  class Visitor final : public XmlReader {
   public:
    explicit Visitor(const std::function<void(const XmlElement&)>& action) : action_(action) {}

   private:
    void start_element(const XmlElement& element) override { action_(element); }

    const std::function<void(const XmlElement&)>& action_;
  };
  return Visitor(visit).read(archive, part);
}

}  // namespace filldown::formats
