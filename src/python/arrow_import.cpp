// What each of Arrow's types means as a cell value.

#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <unordered_map>

#include "source.hpp"

namespace filldown::python {
namespace {

using Decode = Piece::Decode;

/// Arrow does not promise alignment.
template <class T>
T element(const void* buffer, std::size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

bool bit(const void* bits, std::size_t index) {
  return (element<std::uint8_t>(bits, index / 8) >> index % 8 & 1) != 0;
}

/// `value_at` takes a row that is not null, and the texts.
template <class ValueAt>
Decode by_row(ValueAt value_at) {
  return [value_at](std::size_t first, Rows rows, InternedTexts& texts) {
    for (std::size_t i = 0; i < rows.tags.size(); ++i) {
      rows.set(i, rows.tags[i] == Tag::blank ? Value{} : value_at(first + i, texts));
    }
  };
}

template <class T, class Convert>
Decode by_element(const void* data, Convert convert) {
  return by_row([=](std::size_t row, InternedTexts&) { return convert(element<T>(data, row)); });
}

template <class T>
Decode integers(const void* data) {
  return by_element<T>(data, [](T x) {
    constexpr std::int64_t whole = std::int64_t{1} << 53;
    const auto wide = static_cast<std::int64_t>(x);
    if (std::cmp_less_equal(x, whole) && wide >= -whole) [[likely]] {
      return Value::of_number(static_cast<double>(wide));
    }
    if (!std::in_range<std::int64_t>(x)) refuse("an integer is too large; convert it to a float");
    return Value::of_number(exactly(wide));
  });
}

template <class Offset>
Decode strings(const void* ends, const void* bytes) {
  return by_row([=](std::size_t row, InternedTexts& texts) {
    const auto* const start = static_cast<const char*>(bytes);
    return texts.intern(
        {start + element<Offset>(ends, row), start + element<Offset>(ends, row + 1)});
  });
}

Decode string_views(const void* const* buffers) {
  return by_row([=](std::size_t row, InternedTexts& texts) {
    constexpr std::uint32_t most_inline = 12;
    const char* const view = static_cast<const char*>(buffers[1]) + 16 * row;
    const auto [size, prefix, buffer, offset] = element<std::array<std::uint32_t, 4>>(view, 0);
    return texts.intern(
        {size <= most_inline ? view + 4 : static_cast<const char*>(buffers[2 + buffer]) + offset,
         size});
  });
}

__extension__ using Int128 = __int128;

/// Rounded once, as if the number were typed.
template <class T>
Decode decimals(const void* data, int scale) {
  constexpr int most_exact_power = 22;
  double power = 1;
  for (int i = 0; i < std::min(scale, most_exact_power); ++i) power *= 10;
  return by_element<T>(data, [=](Int128 x) {
    if (scale == 0 && x == static_cast<std::int64_t>(x)) {
      return Value::of_number(exactly(static_cast<std::int64_t>(x)));
    }
    if (scale >= 0 && scale <= most_exact_power && x >> 53 == x >> 127) {
      return Value::of_number(static_cast<double>(static_cast<std::int64_t>(x)) / power);
    }
    std::string text = 'e' + std::to_string(-scale);
    for (Int128 rest = x; rest != 0; rest /= 10) {
      text.insert(0, 1, static_cast<char>('0' + std::abs(static_cast<int>(rest % 10))));
    }
    text.insert(0, x < 0 ? "-0" : "0");
    double number = 0;
    const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
    return read.ec == std::errc() ? Value::of_number(number) : Value::of_error(Error::num);
  });
}

std::int64_t ticks_a_day(char unit) {
  if (unit == 'D' || unit == 's') return unit == 'D' ? 1 : seconds_a_day;
  return seconds_a_day * (unit == 'm' ? 1'000 : unit == 'u' ? 1'000'000 : 1'000'000'000);
}

/// Dates, or else times of day and durations.
template <class T>
Decode times(const void* data, std::int64_t a_day, bool are_dates, Epoch epoch) {
  return by_element<T>(data, [=](std::int64_t ticks) {
    if (ticks == INT64_MIN) return Value{};
    return are_dates ? serial_of(ticks, a_day, epoch)
                     : Value::of_number(static_cast<double>(ticks) / static_cast<double>(a_day));
  });
}

/// As a clock in the zone shows them. Python knows the zones, so all are converted now.
Decode local_times(const ArrowArray& array, std::int64_t a_day, const std::string& zone,
                   Epoch epoch) {
  const nb::object offset_at = nb::module_::import_("filldown._values").attr("offsets_of")(zone);
  const auto ask = [&](std::int64_t second) { return nb::cast<std::int64_t>(offset_at(second)); };
  std::unordered_map<std::int64_t, std::int64_t> by_day;
  const auto at_start_of = [&](std::int64_t day) {
    const auto known = by_day.find(day);
    return known != by_day.end() ? known->second : by_day[day] = ask(day * seconds_a_day);
  };
  const auto floor_of = [](std::int64_t a, std::int64_t b) { return a / b - (a % b < 0); };
  const std::int64_t a_second = a_day / seconds_a_day;
  std::vector<Value> values(array.length);
  for (std::size_t i = 0, row = array.offset; i < values.size(); ++i, ++row) {
    if (array.buffers[0] != nullptr && !bit(array.buffers[0], row)) continue;
    std::int64_t ticks = element<std::int64_t>(array.buffers[1], row);
    const std::int64_t day = floor_of(ticks, a_day);
    std::int64_t offset = at_start_of(day);
    if (offset != at_start_of(day + 1)) offset = ask(floor_of(ticks, a_second));
    const bool overflows = __builtin_add_overflow(ticks, offset * a_second, &ticks);
    values[i] = overflows ? Value::of_error(Error::num) : serial_of(ticks, a_day, epoch);
  }
  return by_row([held = std::move(values), start = array.offset](std::size_t row, InternedTexts&) {
    return held[row - start];
  });
}

/// Empty for a format that no cell can hold. Its rows count from the start of the buffers.
Decode decode_values(const std::string& format, const ArrowArray& array, Epoch epoch) {
  if (format == "n") return by_row([](std::size_t, InternedTexts&) { return Value{}; });
  if (array.n_buffers < 2) return {};
  const void* const data = array.buffers[1];
  switch (format.size() == 1 ? format[0] : 0) {
    case 'g': return by_element<double>(data, [](double x) { return value_of(x); });
    case 'f': return by_element<float>(data, [](double x) { return value_of(x); });
    case 'c': return integers<std::int8_t>(data);
    case 'C': return integers<std::uint8_t>(data);
    case 's': return integers<std::int16_t>(data);
    case 'S': return integers<std::uint16_t>(data);
    case 'i': return integers<std::int32_t>(data);
    case 'I': return integers<std::uint32_t>(data);
    case 'l': return integers<std::int64_t>(data);
    case 'L': return integers<std::uint64_t>(data);
    case 'u': return strings<std::int32_t>(data, array.buffers[2]);
    case 'U': return strings<std::int64_t>(data, array.buffers[2]);
    case '?': return by_element<char>(data, [](char x) { return Value::of_boolean(x != 0); });
    case 'b':
      return by_row([=](auto row, InternedTexts&) { return Value::of_boolean(bit(data, row)); });
    default: break;
  }
  if (format == "vu") return string_views(array.buffers);
  if (int scale = 0, bits = 128; std::sscanf(format.c_str(), "d:%*d,%d,%d", &scale, &bits) > 0) {
    if (bits == 32) return decimals<std::int32_t>(data, scale);
    if (bits == 64) return decimals<std::int64_t>(data, scale);
    return bits == 128 ? decimals<Int128>(data, scale) : Decode();
  }
  if (format.size() < 3 || format[0] != 't' || format[1] == 'i') return {};
  const std::int64_t a_day = ticks_a_day(format[2]);
  if (format.size() > 4) return local_times(array, a_day, format.substr(4), epoch);
  const bool are_dates = format[1] == 'd' || format[1] == 's';
  const bool is_narrow = format == "tdD" || format == "tts" || format == "ttm";
  return is_narrow ? times<std::int32_t>(data, a_day, are_dates, epoch)
                   : times<std::int64_t>(data, a_day, are_dates, epoch);
}

Decode decode_categories(Decode indexes, Piece categories) {
  return [indexes, categories](std::size_t first, Rows rows, InternedTexts& texts) {
    indexes(first, rows, texts);
    // Each is decoded once, unless they outnumber the rows.
    std::vector<Value> known(categories.rows <= rows.tags.size() ? categories.rows : 0);
    const auto category = [&](std::size_t index) {
      Value value = Value::of_number(0);
      categories.decode(index, {{&value.number, 1}, {&value.tag, 1}}, texts);
      return value;
    };
    for (std::size_t index = 0; index < known.size(); ++index) known[index] = category(index);
    for (std::size_t i = 0; i < rows.tags.size(); ++i) {
      if (rows.tags[i] == Tag::blank) continue;
      const auto index = static_cast<std::size_t>(static_cast<std::int64_t>(rows.numbers[i]));
      if (index >= categories.rows) refuse("a category's index is out of range");
      rows.set(i, known.empty() ? category(index) : known[index]);
    }
  };
}

/// Their storage would mislead: a pandas period is an integer.
bool is_extension(const ArrowSchema& schema) {
  if (schema.metadata == nullptr) return false;
  const char* at = schema.metadata + 4;
  for (int i = 0; i < 2 * element<std::int32_t>(schema.metadata, 0); ++i) {
    const std::string_view item(at + 4, element<std::int32_t>(at, 0));
    if (i % 2 == 0 && item == "ARROW:extension:name") return true;
    at = item.data() + item.size();
  }
  return false;
}

}  // namespace

Piece piece_of(const ArrowSchema& schema, const ArrowArray& array, std::size_t first,
               std::size_t rows, Epoch epoch) {
  const std::string format = schema.format;
  Decode values = is_extension(schema) ? Decode() : decode_values(format, array, epoch);
  if (!values) {
    refuse("no cell can hold its type; cast it to numbers, text, booleans or dates",
           Diagnostic::Cause::unsupported);
  }
  if (schema.dictionary != nullptr) {
    const ArrowArray& categories = *array.dictionary;
    values = decode_categories(
        std::move(values), piece_of(*schema.dictionary, categories, 0, categories.length, epoch));
  }
  const std::size_t start = array.offset + first;
  const void* const valid = array.null_count != 0 && format != "n" ? array.buffers[0] : nullptr;
  Piece piece = {rows, [=, decode = std::move(values)](std::size_t from, Rows out, auto& texts) {
                   for (std::size_t i = 0; valid != nullptr && i < out.tags.size(); ++i) {
                     out.tags[i] = bit(valid, start + from + i) ? Tag::number : Tag::blank;
                   }
                   decode(start + from, out, texts);
                 }};
  if (format == "g" && valid == nullptr &&
      reinterpret_cast<std::uintptr_t>(array.buffers[1]) % alignof(double) == 0) {
    piece.doubles = static_cast<const double*>(array.buffers[1]) + start;
  }
  return piece;
}

}  // namespace filldown::python
