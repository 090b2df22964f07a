// Cell values and positions. Everything here is a plain value type.
#pragma once

#include <cstdint>
#include <string_view>

#define FILLDOWN_API __attribute__((visibility("default")))

namespace filldown {

/// What the `double` of a value means.
enum class Tag : std::uint8_t {
  number,   ///< A finite number.
  blank,    ///< Nothing; the double is ignored.
  boolean,  ///< 0 or 1.
  text,     ///< A text id: see `TextTable` and `Results::text`.
  error,    ///< An `Error`.
};

/// Cell errors, numbered as ERROR.TYPE numbers them.
enum class Error : std::uint8_t {
  null = 1,
  div0,
  value,
  ref,
  name,
  num,
  na,
  getting_data,
  spill,
  connect,
  blocked,
  unknown,
  field,
  calc,
};

/// How a spreadsheet shows an error, such as `#DIV/0!`. The text is static.
FILLDOWN_API std::string_view to_string(Error error);

struct Value {
  double number = 0;
  Tag tag = Tag::blank;

  static constexpr Value of_number(double x) { return {x, Tag::number}; }
  static constexpr Value of_boolean(bool x) { return {x ? 1.0 : 0.0, Tag::boolean}; }
  static constexpr Value of_text(std::uint64_t id) { return {static_cast<double>(id), Tag::text}; }
  static constexpr Value of_error(Error e) { return {static_cast<double>(e), Tag::error}; }

  constexpr std::uint64_t text_id() const { return static_cast<std::uint64_t>(number); }
  constexpr Error error() const { return static_cast<Error>(static_cast<int>(number)); }

  friend constexpr bool operator==(const Value&, const Value&) = default;
};

/// The size of a sheet, as in Excel.
inline constexpr std::int32_t max_rows = 1'048'576;
inline constexpr std::int32_t max_columns = 16'384;

/// A position, counted from zero: A1 of the first sheet is {0, 0, 0}.
struct Cell {
  std::int32_t sheet = 0;
  std::int32_t row = 0;
  std::int32_t column = 0;

  friend constexpr bool operator==(const Cell&, const Cell&) = default;
};

/// A rectangle of cells on one sheet.
struct Area {
  std::int32_t sheet = 0;
  std::int32_t row = 0;
  std::int32_t column = 0;
  std::int32_t rows = 0;
  std::int32_t columns = 0;

  friend constexpr bool operator==(const Area&, const Area&) = default;
};

}  // namespace filldown
