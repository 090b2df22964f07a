// Values as files spell them. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "filldown/dialect.hpp"
#include "filldown/value.hpp"

namespace filldown::formats {

/// Without the XML white space around it.
std::string_view trim(std::string_view text);
/// For ASCII letters only.
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string lower_case(std::string text);

/// An xsd:boolean.
bool is_true(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
/// An xsd:double, so it may be infinite or NaN.
std::optional<double> parse_number(std::string_view text);
/// From text such as `#DIV/0!`.
std::optional<Error> parse_error(std::string_view text);
/// The serial number of an ISO 8601 date, time, or date and time. A time zone is ignored.
std::optional<double> parse_date_time(std::string_view text, Dialect::Epoch epoch);

/// The shortest text that reads back as the same number.
void append_number(std::string& out, double number);
/// Escapes `text` for an element or for an attribute in double quotes. The caller has dealt with
/// the characters that XML cannot hold.
void append_xml_escaped(std::string& out, std::string_view text);

}  // namespace filldown::formats
