#include "column.hpp"

#include <malloc.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <vector>

namespace filldown::python {
namespace {

bool is_null(Tag tag) { return tag == Tag::blank || tag == Tag::error; }

/// None unless each number is a moment.
std::optional<Type> type_of_dates(const Column& column, Type type) {
  for (std::size_t row = 0; row < column.rows; ++row) {
    if (is_null(column.tags[row])) continue;
    const auto moment = moment_of(column.numbers[row], column.epoch);
    if (!moment) return {};
    if (*moment % microseconds_a_day != 0) type = Type::datetime;
  }
  return type;
}

/// What the type cannot hold becomes #VALUE!.
void cast(Column& column, Type type) {
  column.type = type;
  if (type == Type::text) return;
  const bool wants_dates = type == Type::date || type == Type::datetime;
  for (std::size_t row = 0; row < column.rows; ++row) {
    const Value value = column[row];
    if (is_null(value.tag)) continue;
    if (value.tag == Tag::text || (wants_dates && !moment_of(value.number, column.epoch))) {
      column.part(row, 1).set(0, Value::of_error(Error::value));
      column.seen |= 1U << static_cast<int>(Tag::error);
    }
  }
}

Column errors_of(const Column& column) {
  Column errors(column.rows, column.epoch, std::make_shared<SharedTexts>());
  const Rows rows = errors.part(0, errors.rows);
  for (std::size_t row = 0; row < column.rows; ++row) {
    const Value value = column[row];
    rows.set(row, value.tag == Tag::error ? errors.texts->table.intern(to_string(value.error()))
                                          : Value{});
  }
  errors.type = Type::text;
  return errors;
}

nb::object first_error(const Column& column) {
  if (!column.has(Tag::error)) return nb::none();
  const Tag* const tags = column.tags.get();
  const std::size_t row = std::find(tags, tags + column.rows, Tag::error) - tags;
  return nb::make_tuple(row, column[row].error());
}

nb::list to_list(const Column& column) {
  const Type type = column.type.value_or(Type::number);
  std::vector<nb::object> texts(column.has(Tag::text) ? column.texts->table.size() : 0);
  char digits[32];
  const auto object_at = [&](std::size_t row) -> nb::object {
    const Value value = column[row];
    if (is_null(value.tag)) return nb::none();
    if (value.tag == Tag::text) {
      nb::object& text = texts[value.text_id()];
      return text.is_valid() ? text : text = nb::cast(column.text_at(row, digits));
    }
    if (type == Type::text) return nb::cast(column.text_at(row, digits));
    if (type == Type::date || type == Type::datetime) {
      return date_to_python(*moment_of(value.number, column.epoch), type == Type::datetime);
    }
    const bool is_boolean = type == Type::mixed ? value.tag == Tag::boolean : type == Type::boolean;
    return is_boolean ? nb::cast(value.number != 0) : nb::cast(value.number);
  };
  nb::list list;
  for (std::size_t row = 0; row < column.rows; ++row) list.append(object_at(row));
  return list;
}

template <class T>
nb::ndarray<nb::numpy, T> to_numpy(std::shared_ptr<T[]> memory, std::size_t rows) {
  T* const data = memory.get();
  const nb::capsule owner(new std::shared_ptr<T[]>(std::move(memory)), [](void* held) noexcept {
    delete static_cast<std::shared_ptr<T[]>*>(held);
  });
  return {data, {rows}, owner};
}

}  // namespace

std::shared_ptr<void> allocate_bytes(std::size_t bytes) {
  // New pages cost as much as a simple formula, so a few blocks wait for the next call.
  static constinit std::array<std::atomic<void*>, 8> spares = {};
  const auto spare = [](void* block) {
    for (std::size_t i = 0; block != nullptr && i < spares.size(); ++i) {
      block = spares[i].exchange(block);
    }
    std::free(block);
  };
  const bool is_kept = bytes >= std::size_t{256} << 10 && bytes <= std::size_t{16} << 20;
  for (std::size_t i = 0; is_kept && i < spares.size(); ++i) {
    void* const block = spares[i].exchange(nullptr);
    if (const std::size_t size = ::malloc_usable_size(block); size >= bytes && size / 2 < bytes) {
      return {block, spare};
    }
    std::free(spares[i].exchange(block));
  }

  void* const memory = std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  // As NumPy does, for fewer faults.
  if (constexpr std::size_t page = 4096; bytes >= std::size_t{4} << 20) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % page;
    ::madvise(static_cast<char*>(memory) + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
  return is_kept ? std::shared_ptr<void>(memory, spare) : std::shared_ptr<void>(memory, std::free);
}

bool Rows::are_numbers() const {
  std::uint8_t any = 0;
  for (const Tag tag : tags) any |= static_cast<std::uint8_t>(tag);
  return any == 0;
}

Column::Column(std::size_t its_rows, Epoch its_epoch, std::shared_ptr<SharedTexts> its_texts)
    : rows(its_rows),
      epoch(its_epoch),
      texts(std::move(its_texts)),
      numbers(allocate<double>(rows)),
      tags(allocate<Tag>(rows)) {}

void Column::adopt(Rows filled, const TextTable* table, const Results& results) {
  unsigned found = filled.tags.empty() ? 0 : 1;
  if (!filled.are_numbers()) {
    found = 0;
    for (const Tag tag : filled.tags) found |= 1U << static_cast<int>(tag);
  }
  const std::lock_guard lock(texts->mutex);
  seen |= found;
  if ((found >> static_cast<int>(Tag::text) & 1) == 0) return;
  for (std::size_t row = 0; row < filled.tags.size(); ++row) {
    const Value value = {filled.numbers[row], filled.tags[row]};
    if (value.tag == Tag::text) filled.set(row, texts->table.intern(results.text(value, table)));
  }
}

void Column::settle(CellFormat::Kind kind) {
  using Kind = CellFormat::Kind;
  if (has(Tag::number) + has(Tag::boolean) + has(Tag::text) > 1) {
    type = Type::mixed;
  } else if (has(Tag::boolean) || has(Tag::text)) {
    type = has(Tag::text) ? Type::text : Type::boolean;
  } else if (kind == Kind::date || kind == Kind::date_and_time) {
    type = type_of_dates(*this, kind == Kind::date ? Type::date : Type::datetime)
               .value_or(Type::number);
  } else if (has(Tag::number)) {
    type = Type::number;
  }
}

std::optional<std::string_view> Column::text_at(std::size_t row, std::span<char, 32> digits) const {
  const Value value = (*this)[row];
  if (is_null(value.tag)) return {};
  if (value.tag == Tag::text) return texts->table.text(static_cast<std::uint32_t>(value.text_id()));
  if (value.tag == Tag::boolean) return value.number != 0 ? "TRUE" : "FALSE";
  const bool is_whole = value.number == std::floor(value.number) && std::abs(value.number) < 1e15;
  char* const start = digits.data();
  return std::string_view(
      start, std::to_chars(start, start + digits.size(), value.number,
                           is_whole ? std::chars_format::fixed : std::chars_format::general)
                 .ptr);
}

std::shared_ptr<double[]> Column::doubles() const {
  if (!has(Tag::blank) && !has(Tag::error)) return numbers;
  auto copy = allocate<double>(rows);
  std::transform(numbers.get(), numbers.get() + rows, tags.get(), copy.get(),
                 [](double x, Tag tag) {
                   return is_null(tag) ? std::numeric_limits<double>::quiet_NaN() : x;
                 });
  return copy;
}

std::shared_ptr<std::int64_t[]> Column::moments() const {
  auto copy = allocate<std::int64_t>(rows);
  std::transform(
      numbers.get(), numbers.get() + rows, tags.get(), copy.get(),
      [&](double x, Tag tag) { return is_null(tag) ? INT64_MIN : *moment_of(x, epoch); });
  return copy;
}

void bind_columns(nb::module_& module) {
  nb::enum_<Type>(module, "Type")
      .value("number", Type::number)
      .value("boolean", Type::boolean)
      .value("text", Type::text)
      .value("date", Type::date)
      .value("datetime", Type::datetime)
      .value("mixed", Type::mixed);

  nb::class_<Column>(module, "Column")
      .def_ro("type", &Column::type)
      .def_prop_ro("has_values", [](const Column& column) { return column.type.has_value(); })
      .def("cast", cast)
      .def("errors", errors_of)
      .def("first_error", first_error)
      .def("to_list", to_list)
      .def("doubles", [](const Column& column) { return to_numpy(column.doubles(), column.rows); })
      .def("moments", [](const Column& column) { return to_numpy(column.moments(), column.rows); });
}

}  // namespace filldown::python
