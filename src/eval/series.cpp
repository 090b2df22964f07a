#include "eval/series.hpp"

#include <algorithm>
#include <bit>

#include "filldown/geometry.hpp"

namespace filldown::eval {
namespace {

using functions::ArrayBuilder;
using functions::Context;
using functions::Extent;

// Variables can double a tree at each step, and it is walked for each cell.
constexpr int most_nodes = 64;
constexpr int most_hashed_cells = 1024;

Operand share(Series series) {
  return std::shared_ptr<const functions::Deferred>(std::make_shared<Series>(std::move(series)));
}

std::uint64_t pair_of(int high, int low) {
  return static_cast<std::uint64_t>(high) << 32U | static_cast<std::uint32_t>(low);
}

VersionDigest digest_for(const Series& series) {
  return VersionDigest().add(std::uint64_t{series.source.index()});
}

void add_value(const Context& context, Value x, VersionDigest& digest) {
  digest.add(static_cast<int>(x.tag));
  x.tag == Tag::text ? digest.add(context.texts.view(x.number))
                     : digest.add(std::bit_cast<std::uint64_t>(x.number));
}

VersionDigest& add_series(const Series& series, VersionDigest& digest) {
  return digest.add(series.line).add(pair_of(series.origin, series.rows()));
}

Array cells_at(const Context& context, const Area& area, Rows rows) {
  if (rows.list == nullptr) {
    return context.read({area.sheet, area.row + rows.first, area.column, rows.count, area.columns},
                        true);
  }
  const int columns =
      std::clamp(context.cells.used_columns(area.sheet) - area.column, 0, area.columns);
  ArrayBuilder builder({rows.count, area.columns, rows.count, columns}, context.allowance().budget);
  for (int column = 0; column < columns; ++column) {
    Chunk chunk;
    for (int i = 0; i < rows.count; ++i) {
      const int row = area.row + rows[i];
      if (row >= chunk.first_row + chunk.rows) {
        chunk = context.cells.chunk({area.sheet, row, area.column + column});
      }
      const int at = row - chunk.first_row;
      const Tag tag = at < 0 || at >= chunk.rows ? Tag::blank
                      : chunk.tags != nullptr    ? chunk.tags[at]
                                                 : Tag::number;
      builder.set(i, column, tag == Tag::blank ? Value{} : Value{chunk.numbers[at], tag});
    }
  }
  return std::move(builder).finish();
}

// `of(series)` gives the rows that are wanted of each operand.
template <class Of>
Array call_mapped(const Site& site, const Series::Mapped& call, Of of) {
  SmallVector<Operand, 3> operands;
  for (const Operand& operand : call.operands) {
    const Series* const tall = tall_in(operand);
    realise(site, operands.emplace_back(tall != nullptr ? Operand(of(*tall)) : operand));
  }
  return *invoke_plainly({site.walker, site.node, {site.scope.frame, true}}, *call.function,
                         {operands.data(), operands.size()})
              .array();
}

Array sift(const Context& context, const Series::Sifted& sifted, const Array& cells, Rows rows) {
  const Area* const area = series_in(sifted.source)->as<Area>();
  const Resolver* const resolver = area != nullptr ? context.cells.resolver() : nullptr;
  ArrayBuilder builder(cells.extent(), context.allowance().budget);
  builder.set_all([&](int i, int column) {
    const Value x = sifted.sieve.left_of(cells.at(i, column));
    const bool is_dropped =
        x.tag != Tag::blank && resolver != nullptr &&
        sifted.sieve.drops(*resolver, {area->sheet, area->row + rows[i], area->column + column});
    return is_dropped ? Value{} : x;
  });
  return std::move(builder).finish(sifted.sieve.left_of(cells.rest()));
}

template <class Element>
Array array_of(const Context& context, int rows, int columns, Element element) {
  ArrayBuilder builder({rows, columns}, context.allowance().budget);
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) builder.set(row, column, element(row, column));
  }
  return std::move(builder).finish();
}

}  // namespace

const Area* readable_area(const CellState& state, const Operand& operand) {
  const functions::Areas* const areas = operand.areas();
  if (areas == nullptr || !areas->is_single()) return nullptr;
  const bool is_ready = areas->is_foreseen() || state.context().cells.is_calculated(areas->first());
  return is_ready ? &areas->first() : nullptr;
}

bool is_long(const Operand& operand) {
  const functions::Areas* const areas = operand.areas();
  if (areas == nullptr) return operand.deferred() != nullptr;
  return areas->is_single() && geometry::cell_count(areas->first()) >= least_long_cells;
}

Operand as_series(CellState& state, const Operand& operand) {
  const Area* const area = is_long(operand) ? readable_area(state, operand) : nullptr;
  if (area == nullptr) return operand;
  Series series = {
      {{area->rows, area->columns, state.memory().used_rows(state.context().cells, *area)}}, *area};
  series.line =
      digest_for(series).add(area->sheet).add(pair_of(area->column, area->columns)).version();
  series.origin = area->row;
  return share(std::move(series));
}

Operand named(const Array& array, Version name) {
  return share({{array.extent()}, Series::Given{}, name, 0, 1, array});
}

bool identify(CellState& state, const Operand& operand, VersionDigest& digest) {
  const Context& context = state.context();
  if (operand.is_empty()) {
    digest.add(-1);
  } else if (operand.is_value()) {
    add_value(context, operand.value(), digest);
  } else if (const Series* const series = series_in(operand)) {
    add_series(*series, digest.add(-2));
  } else if (const Area* const area = readable_area(state, operand)) {
    state.memory().used_rows(context.cells, *area);
    digest.add(pair_of(-3, area->sheet)).add(pair_of(area->row, area->rows));
    digest.add(pair_of(area->column, area->columns));
  } else if (const Array* const array = operand.array();
             array != nullptr && array->size() <= most_hashed_cells) {
    digest.add(-4).add(pair_of(array->rows(), array->columns()));
    for (std::int64_t i = 0; i < array->size(); ++i) add_value(context, (*array)[i], digest);
  } else {
    return false;
  }
  return true;
}

Operand progression(CellState& state, int rows, int columns, double start, double step) {
  const Context& context = state.context();
  Series series = {{{rows, columns}}, Series::Progression{start, step}};
  if (series.extent.size() == 0) return Error::calc;
  if (series.extent.size() > context.limits.array_cells) return Error::num;
  series.line = digest_for(series)
                    .add(std::bit_cast<std::uint64_t>(start))
                    .add(std::bit_cast<std::uint64_t>(step))
                    .add(columns)
                    .version();
  return share(std::move(series));
}

std::optional<Operand> sifted(CellState& state, const Operand& source,
                              const functions::Sieve& sieve) {
  const Operand cells = as_series(state, source);
  const Series* const tall = tall_in(cells);
  if (tall == nullptr || tall->extent.size() > state.context().limits.array_cells) return {};
  Series series = {{tall->extent}, Series::Sifted{cells, sieve}, {}, tall->origin, tall->nodes + 1};
  int flags = 0;
  for (const bool flag :
       {sieve.filtered_rows, sieve.hidden_rows, sieve.subtotals, sieve.errors, sieve.counts}) {
    flags = 2 * flags + (flag ? 1 : 0);
  }
  series.line = digest_for(series).add(tall->line).add(flags).version();
  return share(std::move(series));
}

std::optional<Operand> mapped(const Site& site, const Function& function,
                              std::span<const Operand> arguments) {
  CellState& state = site.walker.state();
  Series series = {{{1, 1, 0}}, Series::Mapped{&function}};
  Extent& extent = series.extent;
  VersionDigest digest = digest_for(series).add(std::bit_cast<std::uintptr_t>(&function));
  for (const Operand& argument : arguments) {
    Operand operand = site.scope.as_array ? as_series(state, argument) : argument;
    if (operand.deferred() == nullptr) {
      if (site.scope.as_array && is_long(operand)) return {};
      operand = state.context().values(operand, site.scope.as_array);
    }
    const Series* const own = series_in(operand);
    const Extent size = own != nullptr               ? own->extent
                        : operand.array() != nullptr ? operand.array()->extent()
                                                     : Extent{};
    const auto clash = [](int a, int b) { return a > 1 && b > 1 && a != b; };
    if (clash(size.rows, extent.rows) || clash(size.columns, extent.columns)) return {};
    if (size.rows == 1) {
      if (!identify(state, operand, digest)) return {};
    } else if (own != nullptr) {
      if (extent.rows == 1) series.origin = own->origin;
      digest.add(own->line).add(own->origin - series.origin);
      extent.used_rows = std::max(extent.used_rows, size.used_rows);
    } else {
      return {};
    }
    extent.rows = std::max(extent.rows, size.rows);
    extent.used_columns = extent.columns = std::max(extent.columns, size.columns);
    series.nodes += own != nullptr ? own->nodes : 0;
    std::get<Series::Mapped>(series.source).operands.push_back(std::move(operand));
  }
  if (series.nodes == 1 || series.nodes > most_nodes ||
      extent.size() > state.context().limits.array_cells) {
    return {};
  }
  if (extent.rows == 1) extent.used_rows = 1;
  series.line = digest.version();
  return share(std::move(series));
}

Array rows_of(const Site& site, const Series& series, Rows rows) {
  const Context& context = site.walker.state().context();
  const int columns = series.extent.columns;
  if (series.whole) {
    if (rows.list == nullptr) return series.whole->part(rows.first, 0, rows.count, columns);
    return array_of(context, rows.count, columns,
                    [&](int i, int column) { return series.whole->at(rows[i], column); });
  }
  if (const auto* area = series.as<Area>()) return cells_at(context, *area, rows);
  if (const auto* numbers = series.as<Series::Progression>()) {
    return array_of(context, rows.count, columns, [&](int i, int column) {
      const double index = static_cast<double>(rows[i]) * columns + column;
      return Operand::number_value(numbers->start + numbers->step * index);
    });
  }
  if (const auto* sifted = series.as<Series::Sifted>()) {
    return sift(context, *sifted, rows_of(site, *series_in(sifted->source), rows), rows);
  }
  // A function would take one row for single values, and may treat those differently.
  const std::array twice = {rows[0], rows[0]};
  const Array result = call_mapped(site, *series.as<Series::Mapped>(), [&](const Series& operand) {
    return rows_of(site, operand, rows.count == 1 ? Rows::of(twice) : rows);
  });
  return result.part(0, 0, rows.count, columns);
}

const Array& whole(const Site& site, const Series& series) {
  if (series.whole) return *series.whole;
  const Rows all = {0, series.rows()};
  CellState& state = site.walker.state();
  if (series.as<Area>() != nullptr || !state.remembers()) {
    return series.whole.emplace(rows_of(site, series, all));
  }
  VersionDigest digest;
  const Version name = add_series(series, digest).version();
  std::optional<Operand> result = recall(state, name);
  if (!result) {
    const auto all_of = [&](const Series& operand) { return whole(site, operand); };
    const auto* call = series.as<Series::Mapped>();
    result = call != nullptr ? call_mapped(site, *call, all_of) : rows_of(site, series, all);
    remember(state, name, *result);
  }
  return series.whole.emplace(*result->array());
}

std::size_t scratch_bytes(const Context& context, Value x) {
  const bool is_scratch = x.tag == Tag::text && x.number >= double{TextSpace::first_scratch};
  return is_scratch ? context.texts.view(x.number).size() + sizeof(std::string_view) : 0;
}

std::optional<Operand> recall(CellState& state, Version name) {
  const Memory::Entry& entry = state.memory().entry(name);
  if (entry.value) return *entry.value;
  if (entry.object) return *static_cast<const Array*>(entry.object.get());
  return {};
}

void remember(CellState& state, Version name, Operand& result) {
  const Context& context = state.context();
  if (context.needed || state.is_exhausted()) return;
  Memory& memory = state.memory();
  Memory::Entry& entry = memory.entry(name);
  if (result.is_value()) {
    if (result.is_empty() || !memory.may_keep_text(scratch_bytes(context, result.value()))) return;
    result = entry.value.emplace(context.texts.keep(result.value()));
    return;
  }
  const std::uint64_t before = std::exchange(entry.occasion, state.occasion());
  if (result.array() == nullptr || before == 0 || before == entry.occasion) return;

  Array array = *result.array();
  std::size_t text = scratch_bytes(context, array.rest());
  for (int column = 0; column < array.used_columns(); ++column) {
    for (int row = 0; row < array.used_rows(); ++row) {
      text += scratch_bytes(context, array.at(row, column));
    }
  }
  if (!memory.may_keep_text(text)) return;
  const std::int64_t size = array.extent().used_size();
  if (text > 0) {
    ArrayBuilder builder(array.extent(), context.allowance().budget);
    builder.set_all([&](int row, int column) { return array.at(row, column); });
    context.texts.keep(builder.numbers(), builder.tags(), static_cast<int>(size));
    array = std::move(builder).finish(context.texts.keep(array.rest()));
  }
  // Twice, for unlike an index it also takes from the budget.
  memory.grow(2 * (sizeof(Array) + size * (sizeof(double) + sizeof(Tag))));
  entry.object = std::make_shared<Array>(array);
  result = array;
}

}  // namespace filldown::eval
