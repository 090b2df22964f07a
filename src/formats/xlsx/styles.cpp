#include "formats/xlsx/styles.hpp"

#include <map>

#include "formats/io/text.hpp"
#include "formats/io/xml_reader.hpp"
#include "formats/xlsx/strings.hpp"

namespace filldown::formats::xlsx {
namespace {

/// The formats that a file need not spell out (ECMA-376 part 1, 18.8.30). Only their digits and
/// parts matter here, so those that differ in signs, colours or language share a code.
std::string_view built_in_format(std::int64_t id) {
  switch (id) {
    case 1:
    case 3:
    case 5:
    case 6:
    case 37:
    case 38:
    case 41:
    case 42:
    case 59:
    case 61: return "0";
    case 2:
    case 4:
    case 7:
    case 8:
    case 39:
    case 40:
    case 43:
    case 44:
    case 60:
    case 62: return "0.00";
    case 9:
    case 67: return "0%";
    case 10:
    case 68: return "0.00%";
    case 11: return "0.00E+00";
    case 48: return "##0.0E+0";
    case 12:
    case 69: return "# ?/?";
    case 13:
    case 70: return "# ?\?/??";
    case 22:
    case 77: return "yyyy-mm-dd h:mm";
    case 46:
    case 79: return "[h]:mm:ss";
    case 49: return "@";
    default: break;
  }
  const auto is_in = [id](int first, int last) { return id >= first && id <= last; };
  if (is_in(18, 21) || is_in(32, 35) || is_in(45, 47) || is_in(75, 80)) return "h:mm:ss";
  return is_in(14, 17) || is_in(27, 36) || is_in(50, 58) || is_in(71, 81) ? "yyyy-mm-dd"
                                                                          : "General";
}

class StylesReader final : public XmlReader {
 public:
  std::map<std::int64_t, std::string> codes;
  /// By style.
  std::vector<std::int64_t> format_numbers;

 private:
  enum class Section : std::uint8_t { other, codes, styles };

  void start_element(const XmlElement& element) override {
    const std::string_view name = element.name.local;
    const auto number = [&] { return parse_integer(element.get("numFmtId")).value_or(0); };
    if (depth() <= 2) {
      // The named styles that follow can take megabytes.
      if (section_ == Section::styles && !codes.empty()) return skip_rest();
      section_ = name == "numFmts"   ? Section::codes
                 : name == "cellXfs" ? Section::styles
                                     : Section::other;
    } else if (section_ == Section::codes && name == "numFmt") {
      codes[number()] = text_attribute(element, "formatCode");
    } else if (section_ == Section::styles) {
      // A style may come in alternatives, inside an element of its own.
      if (depth() == 3) format_numbers.push_back(0);
      if (name == "xf") format_numbers.back() = number();
    }
  }

  Section section_ = Section::other;
};

}  // namespace

Expected<std::vector<workbook::FormatId>> read_styles(const ZipReader& archive,
                                                      const std::string& part,
                                                      workbook::NumberFormats& formats) {
  StylesReader reader;
  if (auto failure = reader.read(archive, part)) return *failure;

  std::map<std::int64_t, workbook::FormatId> defined;
  for (const auto& [number, code] : reader.codes) defined[number] = formats.define(code);
  std::vector<workbook::FormatId> by_style;
  for (const std::int64_t number : reader.format_numbers) {
    const auto own = defined.find(number);
    by_style.push_back(own != defined.end() ? own->second
                                            : formats.define(built_in_format(number)));
  }
  return by_style;
}

}  // namespace filldown::formats::xlsx
