#include "opencl/chunk.hpp"

#include <algorithm>
#include <bit>

#include "base/version_digest.hpp"
#include "opencl/hash.hpp"
#include "text/text_space.hpp"

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::opencl {
namespace {

using Source = ArrayParameter::Source;

// A call with more texts of its own is unlikely to have the same ones again.
constexpr std::uint64_t most_versioned_own_texts = 256;

template <class T>
HostArray input_of(std::span<const T> elements) {
  return {.input = std::as_bytes(elements), .element_size = sizeof(T)};
}

template <class T>
HostArray input_of(const T* first, std::size_t count) {
  return input_of(std::span(first, count));
}

template <class T>
HostArray output_of(T* first, std::size_t count) {
  return {.output = std::as_writable_bytes(std::span(first, count)), .element_size = sizeof(T)};
}

// The window as some rows see it, cut down to the cells that they read.
functions::Window cut(const functions::Window& window, RowSpan rows) {
  const int top = window.top + rows.first * window.top_step;
  const int end = window.end + rows.first * window.end_step;
  const int height = std::max(0, end + (rows.count - 1) * window.end_step - top);
  return {kernel::subrange(window.whole, top, 0, height, window.whole.columns), 0, end - top,
          window.top_step, window.end_step};
}

std::size_t used_cells(const kernel::Range& cells) {
  return static_cast<std::size_t>(cells.used_rows) * cells.used_columns;
}

// The columns of a range, each cut down to those of its used rows that the host holds.
std::vector<kernel::Column> columns_of(const kernel::Range& cells) {
  std::vector<kernel::Column> columns(cells.used_rows > 0 ? cells.used_columns : 0);
  for (int i = 0; i < std::ssize(columns); ++i) {
    const kernel::Column& whole = cells.grid.columns[cells.left + i];
    if (whole.rows <= cells.top) continue;
    columns[i] = {whole.numbers + cells.top,
                  whole.tags != nullptr ? whole.tags + cells.top : nullptr,
                  std::min(whole.rows - cells.top, cells.used_rows)};
  }
  return columns;
}

HostArray text_array(Source source, TextSpace& texts, const Dialect& dialect) {
  switch (source) {
    case Source::text_numbers: return input_of(texts.numbers(dialect));
    case Source::text_classes: return input_of(texts.classes());
    case Source::text_ranks: return input_of(texts.ranks());
    default: return input_of(texts.spellings());
  }
}

int text_slot(Source source) {
  return static_cast<int>(source) - static_cast<int>(Source::text_numbers);
}

// An input that is the same for all rows.
HostArray shared_input(const ArrayParameter& array, const Work& work) {
  if (array.is_packed()) return input_of(std::span(work.kernel.table));
  return array.source == Source::flat ? input_of(work.arguments.flats.at(array.slot).numbers)
                                      : work.text_arrays.at(text_slot(array.source));
}

Version text_version(Source source, const Work& work) {
  TextSpace* const texts = work.arguments.texts;
  if (texts == nullptr || texts->size() != work.text_count ||
      work.text_count - texts->host_size() > most_versioned_own_texts) {
    return {};
  }
  VersionDigest digest;
  if (texts->host_size() > 0) digest.add(work.arguments.host_texts);
  digest.add(static_cast<int>(source)).add(texts->host_size());
  digest.add(dialect_bits(work.stage.dialect));
  digest.add(static_cast<int>(work.stage.dialect.text_as_number)).add(texts->year());
  for (std::uint64_t id = texts->host_size(); id < work.text_count; ++id) {
    digest.add(hash_of(texts->view(id)));
    // A call hands out classes of its own in the order in which they are asked for.
    if (source == Source::text_classes) digest.add(std::uint64_t{texts->class_of(texts->view(id))});
  }
  return digest.version();
}

}  // namespace

Work::Work(const Kernel& of, const plan::Stage& for_stage, const plan::StageArguments& given,
           ThreadPool& pool)
    : kernel(of), stage(for_stage), arguments(given), threads(pool) {
  TextSpace* const texts = arguments.texts;
  text_count = texts != nullptr ? texts->size() : 0;
  for (const ArrayParameter& array : kernel.arrays) {
    if (text_count == 0 || array.source < Source::text_numbers || array.is_output()) continue;
    if (!text_lock) text_lock = texts->lock_arrays();
    text_arrays.at(text_slot(array.source)) = text_array(array.source, *texts, stage.dialect);
  }
}

std::uint64_t bytes_of(const Work& work, RowSpan rows) {
  const auto size_of = [&](const ArrayParameter& array) -> std::uint64_t {
    const auto cells = [&] {
      return used_cells(cut(work.arguments.windows.at(array.slot).window, rows).whole);
    };
    const std::size_t columns =
        array.is_output() ? work.arguments.outputs.size() : work.arguments.columns.size();
    const std::uint64_t values = rows.count * (array.is_packed() ? columns : 1);
    switch (array.source) {
      case Source::column_numbers:
      case Source::output_numbers: return values * sizeof(double);
      case Source::column_tags:
      case Source::output_tags: return values * sizeof(Tag);
      case Source::window_numbers: return cells() * sizeof(double);
      case Source::window_tags: return cells() * sizeof(Tag);
      default: return shared_input(array, work).input.size();
    }
  };
  std::uint64_t total = work.kernel.frame_words() * sizeof(std::int64_t);
  for (const ArrayParameter& array : work.kernel.arrays) total += size_of(array);
  return total;
}

double operations_of_a_row(const Work& work) {
  double operations = 0;
  for (const plan::Step& step : work.stage.steps) {
    operations += 1;
    for (const int index : step.operands) {
      const plan::Step& operand = work.stage.steps[index];
      if (operand.kind != plan::StepKind::window) continue;
      const auto& [cells, top, end, top_step, end_step] =
          work.arguments.windows.at(operand.slot).window;
      const int growth = std::max(0, end_step - top_step) * work.arguments.rows;
      operations +=
          static_cast<double>(std::min(end - top + growth, cells.used_rows)) * cells.used_columns;
    }
  }
  return operations;
}

HostChunk::HostChunk(const Work& work, RowSpan rows)
    : work_(work), rows_(rows), frame_((work.kernel.frame_words() + 7) / 8) {
  fill_frame();
}

void HostChunk::fill_frame() {
  const Kernel& kernel = work_.kernel;
  const plan::StageArguments& arguments = work_.arguments;
  word(FrameLayout::row_count) = rows_.count;
  word(FrameLayout::first_row) = rows_.first;
  if (TextSpace* const texts = arguments.texts) {
    word(FrameLayout::text_count) = static_cast<std::int64_t>(work_.text_count);
    // Asking for one class makes those of all the host's texts.
    if (std::ranges::count(kernel.arrays, Source::text_classes, &ArrayParameter::source) > 0) {
      word(FrameLayout::empty_text_class) = texts->class_of("");
    }
  }
  for (int slot = 0; slot < kernel.frame.uniforms; ++slot) {
    const Value& value = arguments.uniforms.at(slot);
    word(kernel.frame.uniform(slot)) = std::bit_cast<std::int64_t>(value.number);
    word(kernel.frame.uniform(slot) + 1) = static_cast<std::int64_t>(value.tag);
  }
  for (int slot = 0; slot < kernel.frame.windows; ++slot) {
    const auto [cells, top, end, top_step, end_step] =
        cut(arguments.windows.at(slot).window, rows_);
    int at = kernel.frame.window(slot);
    for (const int field : WindowGeometry{cells.used_rows, cells.used_columns, cells.columns, top,
                                          end, top_step, end_step}) {
      word(at++) = field;
    }
  }
}

void HostChunk::set_offset(int index, std::size_t offset) {
  word(work_.kernel.frame.offset(index)) = static_cast<std::int64_t>(offset);
}

bool HostChunk::is_fixed(int index) const {
  const ArrayParameter& array = work_.kernel.arrays[index];
  if (array.source != Source::window_numbers && array.source != Source::window_tags) {
    return array.source >= Source::flat && !array.is_output();
  }
  const functions::Window& window = work_.arguments.windows.at(array.slot).window;
  return window.top_step == 0 && window.end_step == 0;
}

Version HostChunk::version(int index) const {
  const auto [source, slot] = work_.kernel.arrays[index];
  const plan::StageArguments& arguments = work_.arguments;
  const auto part = [](Version whole, Source kind, int first, int count) {
    return VersionDigest().add(whole).add(static_cast<int>(kind)).add(first).add(count).version();
  };
  if (slot == ArrayParameter::all) {
    if (source != Source::flat || work_.stage.identity == 0) return {};
    return VersionDigest().add(static_cast<int>(source)).add(work_.stage.identity).version();
  }
  switch (source) {
    case Source::column_numbers:
    case Source::column_tags:
      return part(arguments.columns.at(slot).version, source, rows_.first, rows_.count);
    case Source::output_numbers:
    case Source::output_tags:
      return part(arguments.outputs.at(slot).version,
                  source == Source::output_tags ? Source::column_tags : Source::column_numbers,
                  rows_.first, rows_.count);
    case Source::window_numbers:
    case Source::window_tags: {
      const kernel::Range cells = cut(arguments.windows.at(slot).window, rows_).whole;
      return part(arguments.windows[slot].version, source, cells.top, cells.used_rows);
    }
    case Source::flat: return part(arguments.flats.at(slot).version, source, 0, 0);
    default: return text_version(source, work_);
  }
}

HostArray HostChunk::memory(int index) {
  const ArrayParameter& array = work_.kernel.arrays[index];
  const plan::StageArguments& arguments = work_.arguments;
  if (array.is_packed() && array.source != Source::flat) return packed(array.source);
  const auto [first, count] = rows_;
  const auto or_own = [&](auto* tags) -> decltype(tags) {
    if (tags != nullptr) return tags + rows_.first;
    return own_tags_.emplace_back(rows_.count, Tag::number).data();
  };
  switch (array.source) {
    case Source::column_numbers:
      return input_of(arguments.columns.at(array.slot).numbers + first, count);
    case Source::column_tags: return input_of(or_own(arguments.columns.at(array.slot).tags), count);
    case Source::window_numbers:
      return window_numbers(cut(arguments.windows.at(array.slot).window, rows_).whole);
    case Source::window_tags:
      return window_tags(cut(arguments.windows.at(array.slot).window, rows_).whole);
    case Source::output_numbers:
      return output_of(arguments.outputs.at(array.slot).numbers + first, count);
    case Source::output_tags:
      return output_of(or_own(arguments.outputs.at(array.slot).tags), count);
    default: return shared_input(array, work_);
  }
}

HostArray HostChunk::packed(Source source) {
  const auto& columns = work_.arguments.columns;
  const std::size_t results = work_.arguments.outputs.size() * rows_.count;
  if (source == Source::output_numbers) {
    packed_numbers_.resize(results);
    return output_of(packed_numbers_.data(), results);
  }
  if (source == Source::output_tags) {
    packed_tags_.resize(results);
    return output_of(packed_tags_.data(), results);
  }
  const auto end_to_end = [&](auto& all, auto field) {
    all.resize(columns.size() * rows_.count);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto* own = columns[i].*field;
      if (own != nullptr) std::copy_n(own + rows_.first, rows_.count, &all[i * rows_.count]);
    }
    return input_of(all.data(), all.size());
  };
  return source == Source::column_tags
             ? end_to_end(own_tags_.emplace_back(), &plan::ColumnArgument::tags)
             : end_to_end(own_numbers_.emplace_back(), &plan::ColumnArgument::numbers);
}

void HostChunk::unpack_outputs() const {
  for (std::size_t at = 0; at < packed_tags_.size(); at += rows_.count) {
    const plan::OutputArgument& output = work_.arguments.outputs[at / rows_.count];
    std::copy_n(&packed_numbers_[at], rows_.count, output.numbers + rows_.first);
    std::copy_n(&packed_tags_[at], rows_.count, output.tags + rows_.first);
  }
}

HostArray HostChunk::window_numbers(const kernel::Range& cells) {
  const std::vector<kernel::Column> columns = columns_of(cells);
  if (columns.size() == 1 && columns[0].rows == cells.used_rows) {
    return input_of(columns[0].numbers, cells.used_rows);
  }
  std::vector<double>& grid = own_numbers_.emplace_back();
  grid.reserve(used_cells(cells));
  for (const kernel::Column& column : columns) {
    grid.insert(grid.end(), column.numbers, column.numbers + column.rows);
    grid.insert(grid.end(), cells.used_rows - column.rows, 0.0);
  }
  return input_of(grid.data(), grid.size());
}

HostArray HostChunk::window_tags(const kernel::Range& cells) {
  const std::vector<kernel::Column> columns = columns_of(cells);
  const auto is_full = [&](const kernel::Column& column) { return column.rows == cells.used_rows; };
  if (std::ranges::all_of(columns, is_full)) {
    if (std::ranges::none_of(columns, &kernel::Column::tags)) return {};
    if (columns.size() == 1) return input_of(columns[0].tags, cells.used_rows);
  }
  std::vector<Tag>& grid = own_tags_.emplace_back();
  grid.reserve(used_cells(cells));
  for (const kernel::Column& column : columns) {
    if (column.tags != nullptr) {
      grid.insert(grid.end(), column.tags, column.tags + column.rows);
    } else {
      grid.insert(grid.end(), column.rows, Tag::number);
    }
    grid.insert(grid.end(), cells.used_rows - column.rows, Tag::blank);
  }
  return input_of(grid.data(), grid.size());
}

}  // namespace filldown::opencl
