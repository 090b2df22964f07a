#include "formats/xlsx/strings.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>

#include "formats/budget.hpp"
#include "formats/io/text.hpp"

namespace filldown::formats::xlsx {
namespace {

constexpr std::size_t escape_size = 7;
constexpr std::int32_t replacement_character = 0xFFFD;

/// The UTF-16 unit of the escape that `text` starts with, or -1.
std::int32_t leading_escape(std::string_view text) {
  if (text.size() < escape_size || !text.starts_with("_x") || text[6] != '_') return -1;
  std::uint16_t unit = 0;
  const char* end = text.data() + 6;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? unit : -1;
}

bool is_high_surrogate(std::int32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool is_low_surrogate(std::int32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

void append_character(std::string& out, std::int32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes = {};
  if (!utf8proc_codepoint_valid(code)) code = replacement_character;
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

void append_escape(std::string& out, std::int32_t unit) {
  out += "_x";
  for (int shift = 12; shift >= 0; shift -= 4) out += "0123456789ABCDEF"[(unit >> shift) & 15];
  out += '_';
}

bool is_xml_character(std::int32_t code) {
  return code < 0x20 ? code == '\t' || code == '\n' || code == '\r'
                     : code != 0xFFFE && code != 0xFFFF;
}

class SharedStringsReader final : public RichTextReader {
 public:
  SharedStringsReader(workbook::Model& model, std::vector<Value>& values)
      : model_(model), values_(values) {}

 private:
  void start_element(const XmlElement& element) override {
    if (depth() == 2) text_.clear();
    if (depth() > 2) start_in_string(element.name, text_);
  }

  void end_element(const XmlName& name) override {
    if (depth() > 2) end_in_string(name);
    if (depth() == 2 && name.local == "si") {
      unescape(text_);
      if (check(check_text_length(text_))) values_.push_back(model_.intern(text_));
    }
  }

  workbook::Model& model_;
  std::vector<Value>& values_;
  std::string text_;
};

}  // namespace

void unescape(std::string& text) {
  if (text.find("_x") == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    std::int32_t code = leading_escape(rest);
    if (code < 0) {
      plain += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(escape_size);
    if (const auto low = leading_escape(rest); is_high_surrogate(code) && is_low_surrogate(low)) {
      code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
      rest.remove_prefix(escape_size);
    }
    append_character(plain, code);
  }
  text = std::move(plain);
}

std::string text_attribute(const XmlElement& element, std::string_view name) {
  std::string text(element.get(name));
  unescape(text);
  return text;
}

void append_escaped(std::string& out, std::string_view text) {
  while (!text.empty()) {
    std::int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code);
    const std::string_view character = text.substr(0, size < 0 ? 1 : size);
    if (size < 0) {
      append_character(out, replacement_character);
    } else if (!is_xml_character(code) || leading_escape(text) >= 0) {
      append_escape(out, code);
    } else {
      append_xml_escaped(out, character);
    }
    text.remove_prefix(character.size());
  }
}

void RichTextReader::start_in_string(const XmlName& name, std::string& text) {
  if (name.local == "rPh") in_phonetic_run_ = true;
  if (name.local == "t" && !in_phonetic_run_) capture_text(&text);
}

void RichTextReader::end_in_string(const XmlName& name) {
  if (name.local == "rPh") in_phonetic_run_ = false;
  capture_text(nullptr);
}

Expected<std::vector<Value>> read_shared_strings(const ZipReader& archive, const std::string& part,
                                                 workbook::Model& model) {
  std::vector<Value> values;
  if (auto failure = SharedStringsReader(model, values).read(archive, part)) return *failure;
  return values;
}

}  // namespace filldown::formats::xlsx
