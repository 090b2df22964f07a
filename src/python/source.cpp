#include "source.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>
#include <string_view>

#include "slices.hpp"

namespace filldown::python {
namespace {

struct Batches {
  Owned<ArrowSchema> schema;
  std::deque<Owned<ArrowArray>> arrays;
  std::size_t rows = 0;
};

struct ArrowColumn {
  std::shared_ptr<const Batches> batches;
  /// Negative if the batches are the column itself.
  std::int64_t child = -1;
};

template <class Struct>
Struct moved_from(nb::handle capsule, const char* name) {
  auto* const held = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (held == nullptr) throw nb::python_error();
  if (held->release == nullptr) refuse("the Arrow data has been read already");
  return std::exchange(*held, {});
}

std::shared_ptr<Batches> read_batches(nb::handle producer) {
  auto batches = std::make_shared<Batches>();
  ArrowSchema& schema = batches->schema;
  if (!nb::hasattr(producer, "__arrow_c_stream__")) {
    const nb::object pair = producer.attr("__arrow_c_array__")();
    schema = moved_from<ArrowSchema>(pair[0], "arrow_schema");
    batches->rows =
        batches->arrays.emplace_back(moved_from<ArrowArray>(pair[1], "arrow_array")).length;
    return batches;
  }
  Owned<ArrowArrayStream> stream(
      moved_from<ArrowArrayStream>(producer.attr("__arrow_c_stream__")(), "arrow_array_stream"));
  // The producer may be running a query.
  const nb::gil_scoped_release released;
  const auto expect = [&](int code) {
    if (code == 0) return;
    const char* const reason = stream.get_last_error(&stream);
    refuse(std::string("cannot read the frame: ") +
           (reason != nullptr ? reason : "no reason given"));
  };
  expect(stream.get_schema(&stream, &schema));
  for (Pulse pulse; pulse(0, 1);) {
    ArrowArray& array = batches->arrays.emplace_back();
    expect(stream.get_next(&stream, &array));
    if (array.release == nullptr) break;
    batches->rows += array.length;
  }
  batches->arrays.pop_back();
  return batches;
}

/// The rows, and for a frame the names, and the columns.
nb::tuple read_arrow(nb::handle producer) {
  const std::shared_ptr<const Batches> batches = read_batches(producer);
  const ArrowSchema& schema = batches->schema;
  if (schema.format != std::string_view("+s")) {
    return nb::make_tuple(batches->rows, nb::none(), std::vector{ArrowColumn{batches}});
  }
  std::vector<std::string> names;
  std::vector<ArrowColumn> columns;
  for (std::int64_t child = 0; child < schema.n_children; ++child) {
    const char* const name = schema.children[child]->name;
    names.emplace_back(name != nullptr ? name : "");
    columns.push_back({batches, child});
  }
  return nb::make_tuple(batches->rows, names, columns);
}

Value interned(const CellValue& value, InternedTexts& texts) {
  if (const auto* number = std::get_if<double>(&value)) return Value::of_number(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return texts.intern(*text);
  if (const auto* boolean = std::get_if<bool>(&value)) return Value::of_boolean(*boolean);
  const auto* error = std::get_if<Error>(&value);
  return error != nullptr ? Value::of_error(*error) : Value{};
}

Piece piece_of_list(const nb::list& list, Epoch epoch) {
  std::vector<CellValue> values;
  values.reserve(list.size());
  for (const nb::handle item : list) values.push_back(from_python(item, epoch));
  return {values.size(),
          [held = std::move(values)](std::size_t first, Rows rows, InternedTexts& texts) {
            for (std::size_t i = 0; i < rows.tags.size(); ++i) {
              rows.set(i, interned(held[first + i], texts));
            }
          }};
}

Piece piece_of_value(CellValue value, std::size_t count) {
  return {count, [held = std::move(value)](std::size_t, Rows rows, InternedTexts& texts) {
            const Value each = interned(held, texts);
            std::ranges::fill(rows.numbers, each.number);
            std::ranges::fill(rows.tags, each.tag);
          }};
}

/// Borrowed from an object that has the buffer protocol.
struct Buffer : Py_buffer {
  explicit Buffer(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), this, PyBUF_ND) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(this); }
};

bool are_finite(std::span<const double> numbers) {
  // The exponent carries into the sign only if it is all ones.
  std::uint64_t carries = 0;
  for (const double x : numbers) {
    carries |= (std::bit_cast<std::uint64_t>(x) & 0x7ff0'0000'0000'0000) + 0x10'0000'0000'0000;
  }
  return carries >> 63 == 0;
}

[[noreturn]] void blame(const std::string& name, Refusal refusal) {
  refusal.diagnostic.message.insert(0, "column \"" + name + "\": ");
  throw refusal;
}

}  // namespace

Source::Source(std::string name, nb::handle column, std::size_t rows, Epoch epoch)
    : name_(std::move(name)), rows_(rows) {
  try {
    add_pieces(column, epoch);
  } catch (const Refusal& refusal) {
    blame(name_, refusal);
  }
}

void Source::add_pieces(nb::handle column, Epoch epoch) {
  std::size_t found = 0;
  const auto add = [&](Piece piece) {
    if (piece.rows > 0) found += pieces_.emplace_back(found, std::move(piece)).second.rows;
  };
  if (nb::isinstance<nb::tuple>(column)) {
    const auto buffer = std::make_shared<Buffer>(column[1]);
    owner_ = buffer;
    const void* buffers[] = {nullptr, buffer->buf};
    const std::int64_t count = buffer->len / buffer->itemsize;
    add(piece_of({nb::cast<const char*>(column[0])}, {count, 0, 0, 2, 0, buffers}, 0, count,
                 epoch));
  } else if (nb::isinstance<nb::list>(column)) {
    add(piece_of_list(nb::borrow<nb::list>(column), epoch));
  } else if (nb::isinstance<ArrowColumn>(column)) {
    const auto& [batches, child] = nb::cast<const ArrowColumn&>(column);
    owner_ = batches;
    for (const ArrowArray& batch : batches->arrays) {
      if (child >= 0 && batch.null_count > 0) refuse("whole rows are null");
      add(child < 0 ? piece_of(batches->schema, batch, 0, batch.length, epoch)
                    : piece_of(*batches->schema.children[child], *batch.children[child],
                               batch.offset, batch.length, epoch));
    }
  } else {
    add(piece_of_value(from_python(column, epoch), rows_));
  }
  if (found != rows_) {
    refuse("it has " + std::to_string(found) + " rows, and the frame " + std::to_string(rows_));
  }
}

std::pair<const Piece&, std::size_t> Source::find(std::size_t row) const {
  const auto& [first, piece] = *std::prev(
      std::ranges::upper_bound(pieces_, row, {}, [](const auto& each) { return each.first; }));
  return {piece, row - first};
}

std::span<const double> Source::in_place(std::size_t first, std::size_t count) const {
  const auto [piece, at] = find(first);
  if (piece.doubles == nullptr || at + count > piece.rows) return {};
  const std::span numbers(piece.doubles + at, count);
  return are_finite(numbers) ? numbers : std::span<const double>();
}

void Source::decode(std::size_t first, Rows rows, InternedTexts& texts) const try {
  std::ranges::fill(rows.tags, Tag::number);
  for (std::size_t done = 0; done < rows.tags.size();) {
    const auto [piece, at] = find(first + done);
    const std::size_t count = std::min(piece.rows - at, rows.tags.size() - done);
    if (const auto numbers = in_place(first + done, count); !numbers.empty()) {
      std::ranges::copy(numbers, &rows.numbers[done]);
      done += count;
      continue;
    }
    piece.decode(at, {rows.numbers.subspan(done, count), rows.tags.subspan(done, count)}, texts);
    done += count;
  }
} catch (const Refusal& refusal) {
  blame(name_, refusal);
}

InputColumn Source::whole(std::vector<Column>& memory, const std::shared_ptr<SharedTexts>& texts,
                          int threads) const {
  const nb::gil_scoped_release released;
  if (pieces_.size() == 1 && pieces_[0].second.doubles != nullptr) {
    std::atomic<bool> is_clean = true;
    in_slices(rows_, threads, Pulse(), [&](std::size_t first, std::size_t count) {
      if (is_clean && in_place(first, count).empty()) is_clean = false;
    });
    if (is_clean) return {{pieces_[0].second.doubles, rows_}};
  }
  Column& column = memory.emplace_back(rows_, Epoch{}, texts);
  in_slices(rows_, threads, Pulse(), [&](std::size_t first, std::size_t count) {
    InternedTexts own;
    decode(first, column.part(first, count), own);
    column.adopt(column.part(first, count), &own);
  });
  const Rows all = column.part(0, rows_);
  return {all.numbers, column.seen == 1 ? std::span<Tag>() : all.tags};
}

void bind_sources(nb::module_& module) {
  const nb::class_<ArrowColumn> opaque(module, "ArrowColumn");
  module.def("read_arrow", read_arrow);
}

}  // namespace filldown::python
