// Results as an Arrow stream of one batch. Numbers are lent, not copied.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <vector>

#include "arrow.hpp"
#include "column.hpp"

namespace filldown::python {
namespace {

/// An array and its children, in memory that any number of exports share.
struct Layout {
  std::string name;
  const char* format = "+s";
  std::int64_t rows = 0;
  std::int64_t nulls = 0;
  std::vector<std::shared_ptr<const void>> buffers = {nullptr};
  std::vector<Layout> children = {};
};

template <class Test>
std::shared_ptr<const void> bitmap_of(std::size_t rows, Test test) {
  const auto bits = allocate<std::uint8_t>((rows + 7) / 8);
  for (std::size_t first = 0; first < rows; first += 8) {
    unsigned byte = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(8, rows - first); ++i) {
      byte |= unsigned{test(first + i)} << i;
    }
    bits[static_cast<std::ptrdiff_t>(first / 8)] = static_cast<std::uint8_t>(byte);
  }
  return bits;
}

template <class To, class Convert>
std::shared_ptr<const void> narrowed(const std::int64_t* from, std::size_t count, Convert convert) {
  const auto to = allocate<To>(count);
  std::transform(from, from + count, to.get(), convert);
  return to;
}

void lay_out_texts(const Column& column, Layout& layout) {
  const auto bytes = std::make_shared<std::string>();
  const auto ends = allocate<std::int64_t>(column.rows + 1);
  char digits[32];
  ends[0] = 0;
  for (std::int64_t row = 0; row < layout.rows; ++row) {
    bytes->append(column.text_at(row, digits).value_or(""));
    ends[row + 1] = std::ssize(*bytes);
  }
  const bool is_large = bytes->size() > INT32_MAX;
  layout.format = is_large ? "U" : "u";
  layout.buffers.push_back(
      is_large ? ends : narrowed<std::int32_t>(ends.get(), column.rows + 1, std::identity()));
  layout.buffers.emplace_back(bytes, bytes->data());
}

Layout layout_of(const std::string& name, const Column& column) {
  Layout layout = {name, "g", static_cast<std::int64_t>(column.rows)};
  const Rows rows = column.part(0, column.rows);
  if (column.seen != 1) {
    const auto is_valid = [](Tag tag) { return tag != Tag::blank && tag != Tag::error; };
    layout.nulls = layout.rows - std::ranges::count_if(rows.tags, is_valid);
    layout.buffers[0] = bitmap_of(column.rows, [&](auto row) { return is_valid(rows.tags[row]); });
  }
  switch (column.type.value_or(Type::number)) {
    case Type::number: layout.buffers.push_back(column.numbers); break;
    case Type::boolean:
      layout.format = "b";
      layout.buffers.push_back(
          bitmap_of(column.rows, [&](auto row) { return rows.numbers[row] != 0; }));
      break;
    case Type::date:
      layout.format = "tdD";
      layout.buffers.push_back(
          narrowed<std::int32_t>(column.moments().get(), column.rows, [](std::int64_t moment) {
            return moment / microseconds_a_day - (moment % microseconds_a_day < 0);
          }));
      break;
    case Type::datetime:
      layout.format = "tsu:";
      layout.buffers.push_back(column.moments());
      break;
    case Type::text:
    case Type::mixed: lay_out_texts(column, layout); break;
  }
  return layout;
}

/// What stands behind one exported struct. A consumer may move a child away and keep only that.
template <class Struct>
struct Export {
  std::shared_ptr<const Layout> layout;
  std::vector<Owned<Struct>> children;
  std::vector<Struct*> pointers = {};
  std::vector<const void*> buffers = {};
};

template <class Struct>
void export_to(Struct& out, const std::shared_ptr<const Layout>& layout) {
  auto held = std::make_unique<Export<Struct>>(
      Export<Struct>{layout, std::vector<Owned<Struct>>(layout->children.size())});
  for (std::size_t i = 0; i < layout->children.size(); ++i) {
    export_to<Struct>(held->children[i], {layout, &layout->children[i]});
    held->pointers.push_back(&held->children[i]);
  }
  if constexpr (std::is_same_v<Struct, ArrowSchema>) {
    out = {layout->format, layout->name.c_str(), nullptr, ArrowSchema::nullable};
  } else {
    for (const auto& buffer : layout->buffers) held->buffers.push_back(buffer.get());
    out = {layout->rows, layout->nulls, 0, std::ssize(held->buffers), 0, held->buffers.data()};
  }
  out.n_children = std::ssize(held->pointers);
  out.children = held->pointers.data();
  out.private_data = held.release();
  out.release = [](Struct* self) {
    delete static_cast<Export<Struct>*>(self->private_data);
    self->release = nullptr;
  };
}

struct Exported {
  std::shared_ptr<const Layout> layout;
};

struct Reading {
  std::shared_ptr<const Layout> layout;
  bool is_over = false;
};

template <class Struct>
int read_from(ArrowArrayStream* stream, Struct* out) noexcept try {
  auto& reading = *static_cast<Reading*>(stream->private_data);
  *out = {};
  if (std::is_same_v<Struct, ArrowSchema> || !std::exchange(reading.is_over, true)) {
    export_to(*out, reading.layout);
  }
  return 0;
} catch (const std::bad_alloc&) {
  return ENOMEM;
}

nb::capsule stream_of(const Exported& table, nb::handle /*requested_schema*/) {
  using Stream = Owned<ArrowArrayStream>;
  const auto release = [](ArrowArrayStream* self) {
    delete static_cast<Reading*>(self->private_data);
    self->release = nullptr;
  };
  return {new Stream({read_from<ArrowSchema>, read_from<ArrowArray>,
                      [](ArrowArrayStream*) { return "out of memory"; }, release,
                      new Reading{table.layout}}),
          "arrow_array_stream", [](void* stream) noexcept { delete static_cast<Stream*>(stream); }};
}

}  // namespace

void bind_arrow_export(nb::module_& module) {
  nb::class_<Exported>(module, "Table", "Results that any library can take as Arrow.")
      .def(
          "__init__",
          [](Exported* self, const std::vector<std::string>& names,
             const std::vector<Column>& columns) {
            Layout layout;
            for (std::size_t i = 0; i < columns.size(); ++i) {
              layout.rows = layout.children.emplace_back(layout_of(names.at(i), columns[i])).rows;
            }
            new (self) Exported{std::make_shared<Layout>(std::move(layout))};
          },
          nb::call_guard<nb::gil_scoped_release>())
      .def("__arrow_c_stream__", stream_of, nb::arg("requested_schema") = nb::none());
}

}  // namespace filldown::python
