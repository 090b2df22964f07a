// SpreadsheetML's text: its `_xHHHH_` escapes (ST_Xstring), its rich runs, and the shared strings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/io/xml_reader.hpp"
#include "formats/io/zip_reader.hpp"
#include "workbook/model.hpp"

namespace filldown::formats::xlsx {

/// Replaces each `_xHHHH_` with its character.
void unescape(std::string& text);
/// Unescaped; empty if there is no such attribute.
std::string text_attribute(const XmlElement& element, std::string_view name);
/// Appends text as the content of an element.
void append_escaped(std::string& out, std::string_view text);

/// A reader of a part that holds rich strings, `<si>` or `<is>`.
class RichTextReader : public XmlReader {
 protected:
  /// For the tags inside such a string. They gather its runs in `text`, less the phonetic ones.
  void start_in_string(const XmlName& name, std::string& text);
  void end_in_string(const XmlName& name);

 private:
  bool in_phonetic_run_ = false;
};

/// The values of the shared strings, by index.
Expected<std::vector<Value>> read_shared_strings(const ZipReader& archive, const std::string& part,
                                                 workbook::Model& model);

}  // namespace filldown::formats::xlsx
