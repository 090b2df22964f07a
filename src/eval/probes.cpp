// Searches through an index of their keys, and order statistics from sorted numbers.
#include <algorithm>
#include <bit>
#include <cmath>

#include "eval/body_call.hpp"
#include "eval/long_calls.hpp"
#include "eval/row_index.hpp"
#include "eval/thinning.hpp"

namespace filldown::kernel {
#include "core/criteria.cl"
#include "statistics/order.cl"
}  // namespace filldown::kernel

namespace filldown::eval {
namespace {

using functions::Context;
using functions::Search;

// In scans of the range.
constexpr int price_of_keys = 16;
constexpr int price_of_sorting = 4;

// A single value as the body gets it. NaN for an error, or for several.
double number_at(const Context& context, const Function& function,
                 std::span<const Operand> arguments, int index) {
  const functions::Parameter& parameter = parameter_at(function, index);
  const bool is_absent =
      index >= std::ssize(arguments) || (parameter.empty_is_absent && arguments[index].is_empty());
  if (!is_absent && !arguments[index].is_value()) return NAN;
  const Value x =
      context.coerce(parameter.kind, is_absent ? fallback_of(parameter) : arguments[index].value());
  return x.tag == Tag::error ? NAN : x.number;
}

enum class Way : std::uint8_t { other, first, last, sorted };

Way way_of(const Context& context, const Function& function, std::span<const Operand> arguments) {
  const auto mode = [&](int index) { return number_at(context, function, arguments, index); };
  const Search& search = *context.registry.receiver(function).method_as<Search>();
  switch (search.form) {
    case Search::Form::table:
      return search.turned == BodyId::horizontal_lookup && mode(3) == 0 ? Way::first : Way::other;
    case Search::Form::vector: return Way::sorted;
    case Search::Form::position:
      return mode(2) == 0 ? Way::first : mode(2) > 0 ? Way::sorted : Way::other;
    case Search::Form::extended: break;
  }
  if (mode(2) != 0) return Way::other;
  return mode(3) == 1 ? Way::first : mode(3) == -1 ? Way::last : Way::other;
}

// Leaves the body a few rows of its table, in which it finds what it would have found in all.
class Lookup {
 public:
  Lookup(const Site& site, const Function& function, std::span<const Operand> arguments)
      : site_(site),
        context_(site.walker.state().context()),
        env_(context_.env()),
        function_(function),
        form_(context_.registry.receiver(function).method_as<Search>()->form),
        way_(way_of(context_, function, arguments)),
        arguments_(arguments.begin(), arguments.end()),
        key_(arguments[0].value()),
        table_(as_series(site.walker.state(), arguments[1])) {}

  std::optional<Operand> run() {
    const Series* const table = tall_in(table_);
    if (table == nullptr || way_ == Way::other || key_.tag == Tag::error) return {};
    if (form_ != Search::Form::extended) {
      if (key_.tag == Tag::blank) key_ = Value::of_number(0);
      if (key_.tag == Tag::text && kernel::is_pattern(env_, key_.number)) return {};
    }
    const bool is_line = table->extent.columns == 1;
    if (!is_line && form_ != Search::Form::table) return {};
    // MATCH(1,mask,0) has another array for each cell, which no index would serve twice.
    const bool is_mask = is_line && table->as<Series::Mapped>() != nullptr && key_.number == 1;
    const bool is_indexed = way_ != Way::sorted && !is_mask;
    if (const std::optional<int> row = is_indexed ? indexed_row(*table) : std::nullopt) {
      const auto* area = table->as<Area>();
      const Rows one = {*row, 1};
      if (area == nullptr) return search_in(rows_of(site_, *table, one), one);
      const Area cells = {area->sheet, area->row + *row, area->column, 1, area->columns};
      return search_in(functions::Areas(cells, true), one);
    }
    if (!is_line || table->as<Area>() != nullptr) return {};
    return way_ == Way::sorted ? search_sorted() : search_thinned();
  }

 private:
  bool matches(Value x) const { return kernel::same_value(env_, for_body(x), for_body(key_)); }

  // The row that matches, if any does.
  std::optional<int> indexed_row(const Series& table) const {
    Operand column = table_;
    if (const auto* area = table.as<Area>(); area != nullptr && area->columns > 1) {
      const Area first = {area->sheet, area->row, area->column, area->rows, 1};
      column = as_series(site_.walker.state(), functions::Areas(first, true));
    }
    const Series* const keys = series_in(column);
    if (keys == nullptr) return {};
    const int used = keys->used_rows();
    const Line line = {keys, Aspect::key};
    const auto index = RowIndex::of(site_, {&line, 1}, 0, used, price_of_keys);
    if (!index) return {};

    const auto is_match = [&](int row) {
      return matches(rows_of(site_, *keys, {0, 1, &row}).at(0, 0));
    };
    const int last = keys->rows() - 1;
    if (way_ == Way::last && used <= last && is_match(last)) return last;
    const std::span<const int> places =
        RowIndex::between(index->find(env_, {&key_, 1}), keys->origin, keys->origin + used);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const int row = places[way_ == Way::last ? places.size() - 1 - i : i] - keys->origin;
      if (is_match(row)) return row;
    }
    return std::min(used, last);
  }

  Operand search_thinned() {
    const Thinned left = thin(site_, {&table_, 1}, [&](Value x) {
      return way_ == Way::last && matches(x) ? every_copy : 1;
    });
    return search_in(left.arrays[0], left.rows());
  }

  // A bisection passes over all but numbers. Where the key parts those, their places do not matter.
  std::optional<Operand> search_sorted() {
    const bool has_results = form_ == Search::Form::vector && arguments_.size() > 2;
    const Operand results = has_results ? as_series(site_.walker.state(), arguments_[2]) : table_;
    const Series* const column = tall_in(results);
    if (key_.tag != Tag::number || series_in(table_)->as<Series::Mapped>() == nullptr ||
        column == nullptr || column->extent.columns > 1 ||
        column->rows() != tall_in(table_)->rows()) {
      return {};
    }
    const auto is_number = [&](Value x) { return kernel::is_numeric(env_, for_body(x)); };
    const Thinned left =
        thin(site_, {&table_, 1}, [&](Value x) { return is_number(x) ? every_copy : 1; });
    const Array& keys = left.arrays[0];
    if (keys.rows() == column->rows()) return {};
    bool is_past = false;
    for (int row = 0; row < keys.rows(); ++row) {
      const Value x = keys.at(row, 0);
      if (!is_number(x)) continue;
      if (is_past && x.number <= key_.number) return {};
      is_past = x.number >= key_.number;
    }
    if (has_results) arguments_[2] = rows_of(site_, *column, left.rows());
    return search_in(keys, left.rows());
  }

  Operand search_in(const Operand& part, Rows rows) {
    arguments_[1] = part;
    for (Operand& argument : arguments_) realise(site_, argument);
    const Operand found = call_with_body(site_.walker.state(), function_,
                                         {arguments_.data(), arguments_.size()}, site_.node);
    const bool gives_place = form_ == Search::Form::position || form_ == Search::Form::extended;
    if (!gives_place || found.is_error()) return found;
    return rows[static_cast<int>(found.value().number) - 1] + 1;
  }

  const Site& site_;
  const Context& context_;
  kernel::Env env_;
  const Function& function_;
  Search::Form form_;
  Way way_;
  SmallVector<Operand, 4> arguments_;
  Value key_;
  Operand table_;
};

struct Sorted {
  int sightings = 0;
  // It has all the numbers, but only so many copies of those that rejected rows repeat.
  int copies = 0;
  std::vector<double> numbers;
  std::optional<Value> first_error;
};

// Null until it would have paid.
std::shared_ptr<const Sorted> sorted_numbers(const Site& site, const Operand& array, int copies) {
  CellState& state = site.walker.state();
  const kernel::Env env = state.context().env();
  VersionDigest digest = VersionDigest().add("sorted");
  identify(state, array, digest);
  const auto sorted = state.memory().object<Sorted>(digest.version());
  if (copies <= sorted->copies) return sorted;
  if (++sorted->sightings < price_of_sorting) return nullptr;

  const int room = copies < every_copy / 2 ? 2 * copies : every_copy;
  bool is_cut = false;
  const Thinned left = thin(site, {&array, 1}, [&](Value x) {
    const bool is_number = kernel::is_numeric(env, for_body(x));
    is_cut |= is_number;
    return is_number ? room : 1;
  });
  const std::optional<Array> cells = left.arrays[0].filled(state.context().allowance());
  if (!cells) return nullptr;
  *sorted = {sorted->sightings, is_cut ? room : every_copy};
  cells->for_each_used([&](Value x) {
    if (kernel::is_numeric(env, for_body(x))) sorted->numbers.push_back(x.number + 0.0);
    if (x.tag == Tag::error && !sorted->first_error) sorted->first_error = x;
  });
  std::ranges::sort(sorted->numbers);
  sorted->numbers.shrink_to_fit();
  state.memory().grow(sorted->numbers.size() * sizeof(double));
  return sorted;
}

kernel::Standing standing_of(std::span<const double> sorted, double x) {
  const auto [below, above] = std::equal_range(sorted.begin(), sorted.end(), x);
  return {static_cast<int>(sorted.size()), static_cast<int>(below - sorted.begin()),
          static_cast<int>(above - sorted.begin()), below != sorted.begin() ? below[-1] : 0,
          above != sorted.end() ? *above : 0};
}

Operand operand_of(kernel::Result x) {
  return x.error != kernel::OK ? Operand(static_cast<Error>(x.error)) : Operand(x.number);
}

}  // namespace

bool is_exact_search(const Context& context, const Function& function,
                     std::span<const Operand> arguments) {
  const Way way = way_of(context, function, arguments);
  return way == Way::first || way == Way::last;
}

std::optional<Operand> probed_search(const Site& site, const Function& function,
                                     std::span<const Operand> arguments) {
  return Lookup(site, function, arguments).run();
}

std::optional<Operand> probed_order(const Site& site, const Function& function,
                                    std::span<const Operand> arguments) {
  const Context& context = site.walker.state().context();
  const auto [is_ranking, setting, range] = *function.method_as<functions::OrderStatistic>();
  if (range < 0) return {};
  const Operand numbers = as_series(site.walker.state(), arguments[range]);
  const double x = number_at(context, function, arguments, 1 - range);
  const double option = is_ranking ? number_at(context, function, arguments, 2) : 0;
  if (tall_in(numbers) == nullptr || std::isnan(x + option)) return {};

  const bool counts_to_x = !is_ranking &&
                           (setting == kernel::PICK_SMALL || setting == kernel::PICK_LARGE) &&
                           x < max_rows;
  const int copies = counts_to_x ? static_cast<int>(std::max(x, 0.0)) + 2 : every_copy;
  const auto sorted = sorted_numbers(site, numbers, copies);
  if (!sorted) {
    if (!counts_to_x || arguments[range].deferred() == nullptr) return {};
    const Copies usual = copies_for(context, function);
    const Thinned left =
        thin(site, {&numbers, 1}, [&](Value y) { return std::min(usual(y), copies); });
    const std::array<Operand, 2> thinned = {left.arrays[0], x};
    return call_with_body(site.walker.state(), function, thinned, site.node);
  }
  if (sorted->first_error) return *sorted->first_error;
  const std::vector<double>& all = sorted->numbers;
  if (is_ranking) {
    return operand_of(kernel::ranking_at(context.env(), setting, standing_of(all, x), x, option));
  }
  const kernel::Result place = kernel::place_to_pick(setting, x, static_cast<double>(all.size()));
  if (place.error != kernel::OK) return operand_of(place);
  const auto low = static_cast<std::size_t>(place.number);
  return operand_of(
      kernel::between_places(all[low], all[std::min(low + 1, all.size() - 1)], place.number));
}

std::optional<Operand> probed_count(const Site& site, const Operand& series, int relation,
                                    double x) {
  const auto sorted = sorted_numbers(site, series, every_copy);
  if (!sorted) return {};
  const kernel::Standing at = standing_of(sorted->numbers, x);
  const int up_to =
      relation == kernel::LESS_THAN || relation == kernel::AT_LEAST ? at.below : at.at_most;
  return relation <= kernel::AT_MOST ? up_to : at.count - up_to;
}

}  // namespace filldown::eval
