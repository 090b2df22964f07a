#include "eval/thinning.hpp"

#include <algorithm>

#include "eval/masks.hpp"

namespace filldown::eval {
namespace {

using functions::Context;
using functions::Reduction;

// An index costs about as much as calculating the whole array.
constexpr int price_of_a_mask = 2;
// UNIQUE counts to two, and one row would be taken for single values.
constexpr int least_copies = 2;

// A row counts only as often as all its arrays say.
int copies_of_row(std::span<const Array> arrays, int row, const Copies& copies) {
  int most = least_copies;
  for (int column = 0; column < arrays.front().columns(); ++column) {
    int least = every_copy;
    for (const Array& array : arrays) least = std::min(least, copies(array.at(row, column)));
    most = std::max(most, least);
  }
  return most;
}

// The rows that a mask selects, and the first few of each class of the others.
class Picking {
 public:
  Picking(const Site& site, std::span<const Operand> arrays, int first)
      : site_(site), arrays_(arrays), first_(first), rows_(series_in(arrays[0])->rows()) {}

  std::optional<Thinned> pick(const Mask& mask, const Copies& copies) {
    if (!find_rows(mask)) return {};
    for (Thinned result;; result = {}) {
      if (!list_rows(result.list)) return {};
      for (const Operand& array : arrays_) {
        result.arrays.push_back(rows_of(site_, *series_in(array), result.rows()));
      }
      bool is_enough = true;
      for (Class& each : classes_) {
        if (!each.has_more) continue;
        const auto row = std::ranges::lower_bound(result.list, each.first) - result.list.begin();
        const int needed = copies_of_row({result.arrays.data(), result.arrays.size()},
                                         static_cast<int>(row), copies);
        is_enough &= needed <= each.wanted;
        each.wanted = std::max(each.wanted, needed);
      }
      if (is_enough) return result;
    }
  }

 private:
  struct Class {
    // Its rows are these less `origin`.
    Rows places;
    int origin = 0;
    int wanted = least_copies;
    // Of those that were not selected.
    int first = 0;
    bool has_more = false;
  };

  bool find_rows(const Mask& mask) {
    // From row `used` on, the mask sees no difference.
    int used = first_;
    for (const Line& line : mask.classes) used = std::max(used, line.series->used_rows());
    for (const Equalities& each : mask.alternatives) {
      for (const Line& line : each.keys) used = std::max(used, line.series->used_rows());
    }
    const int end = std::min(used + 1, rows_);
    // Picking a row costs more than calculating one among all.
    most_rows_ = 16 + (end - first_) / 4;

    // Every index is asked for, so that all are built at the same time.
    const auto index_of = [&](const auto& lines) {
      return indexes_
          .emplace_back(
              RowIndex::of(site_, {lines.data(), lines.size()}, first_, end, price_of_a_mask))
          .get();
    };
    for (const auto& [keys, values] : mask.alternatives) {
      if (const RowIndex* const index = index_of(keys)) {
        const kernel::Env env = site_.walker.state().context().env();
        select(index->find(env, {values.data(), values.size()}), keys[0].series->origin, end);
      }
    }
    if (const RowIndex* const index = index_of(mask.classes)) {
      const int origin = mask.classes[0].series->origin;
      for (const auto& [code, places] : index->groups()) {
        if (code == RowIndex::unlike) select(places, origin, end);
        classes_.push_back(
            {Rows::of(RowIndex::between(places, origin + first_, origin + used)), origin});
      }
    }
    if (is_too_much_ || std::ranges::count(indexes_, nullptr) > 0) return false;

    if (!selected_.empty() && selected_.back() == used) {
      const auto goes_on = [&](const Operand& x) { return series_in(x)->used_rows() > used; };
      if (std::ranges::any_of(arrays_, goes_on)) return false;
      selected_.pop_back();
    }
    classes_.push_back({{used, rows_ - used}});
    return true;
  }

  void select(const RowIndex::Places& places, int origin, int end) {
    const std::span<const int> found = RowIndex::between(places, origin + first_, origin + end);
    is_too_much_ |= std::ssize(selected_) + std::ssize(found) > most_rows_;
    if (is_too_much_) return;
    const auto before = std::ssize(selected_);
    for (const int place : found) selected_.push_back(place - origin);
    if (before == 0) return;
    std::inplace_merge(selected_.begin(), selected_.begin() + before, selected_.end());
    selected_.erase(std::unique(selected_.begin(), selected_.end()), selected_.end());
  }

  bool list_rows(std::vector<int>& list) {
    list.reserve(selected_.size() + least_copies * classes_.size());
    for (Class& each : classes_) {
      if (std::min(each.wanted, each.places.count) > most_rows_) return false;
      each.has_more = false;
      for (int i = 0, taken = 0; i < each.places.count && !each.has_more; ++i) {
        const int row = each.places[i] - each.origin;
        if (std::ranges::binary_search(selected_, row)) continue;
        if (taken == 0) each.first = row;
        each.has_more = taken++ == each.wanted;
        if (!each.has_more) list.push_back(row);
      }
    }
    std::ranges::sort(list);
    const auto middle = list.insert(list.end(), selected_.begin(), selected_.end());
    std::inplace_merge(list.begin(), middle, list.end());
    return true;
  }

  const Site& site_;
  std::span<const Operand> arrays_;
  int first_;
  int rows_;
  int most_rows_ = 0;
  bool is_too_much_ = false;
  SmallVector<std::shared_ptr<const RowIndex>, 2> indexes_;
  std::vector<int> selected_;
  SmallVector<Class, 4> classes_;
};

// Whether a function with a reduction takes an argument's cells as that says.
bool is_reduced(const Function& function, int argument) {
  return !takes_one_value(kind_at(function, argument)) &&
         argument >= (function.repeated > 0 ? function.parameter_count - function.repeated : 0);
}

bool have_one_shape(std::span<const Operand> arrays) {
  return std::ranges::all_of(arrays, [&](const Operand& x) {
    return tall_in(x) != nullptr && tall_in(x)->rows() == tall_in(arrays[0])->rows() &&
           tall_in(x)->extent.columns == tall_in(arrays[0])->extent.columns;
  });
}

void thin_filter(const Site& site, std::span<Operand> arguments, const Copies& copies) {
  const Operand source = as_series(site.walker.state(), arguments[0]);
  const Operand include = as_series(site.walker.state(), arguments[1]);
  if (tall_in(source) == nullptr || tall_in(include) == nullptr ||
      tall_in(include)->extent.columns > 1 || tall_in(source)->rows() != tall_in(include)->rows()) {
    return;
  }
  const Thinned left = thin(site, {&include, 1}, copies);
  if (left.arrays[0].rows() < tall_in(source)->rows()) {
    arguments[0] = rows_of(site, *tall_in(source), left.rows());
  }
  arguments[1] = left.arrays[0];
}

}  // namespace

Copies copies_for(const Context& context, const Function& function) {
  return [&context, reduction = function.reduction](Value x) {
    const bool is_number =
        x.tag == Tag::number || (x.tag == Tag::boolean && context.dialect().open_formula);
    bool counts = true;
    switch (reduction) {
      case Reduction::none: return every_copy;
      case Reduction::numbers: counts = is_number; break;
      case Reduction::sum: counts = is_number && x.number != 0; break;
      case Reduction::distinct: return least_copies;
      case Reduction::texts:
        counts = x.tag == Tag::text ? !context.texts.view(x.number).empty() : x.tag != Tag::blank;
        break;
      case Reduction::filter:
        x = context.coerce(Kind::logical, x);
        counts = x.number != 0;
        break;
    }
    return counts && x.tag != Tag::error ? every_copy : 1;
  };
}

Thinned thin(const Site& site, std::span<const Operand> arrays, const Copies& copies, int first) {
  const Series& lead = *series_in(arrays[0]);
  const int rows = lead.rows() - first;
  if (rows >= least_long_cells / 4) {
    const std::optional<Mask> mask =
        arrays.size() == 1 ? mask_of(site, lead)
                           : joint_mask(site, arrays, [&](Value x) { return copies(x) == 1; });
    if (auto picked = mask ? Picking(site, arrays, first).pick(*mask, copies) : std::nullopt) {
      return *std::move(picked);
    }
  }

  Thinned result = {.first = first};
  int used = 0;
  for (const Operand& array : arrays) {
    const Series& series = *series_in(array);
    result.arrays.push_back(first == 0 ? whole(site, series)
                                       : rows_of(site, series, {first, rows}));
    used = std::max(used, std::clamp(series.used_rows() - first, 0, rows));
  }
  if (used == rows) return result;
  const int rest = copies_of_row({result.arrays.data(), result.arrays.size()}, used, copies);
  for (Array& array : result.arrays) {
    array = array.part(0, 0, used + std::min(rest, rows - used), array.columns());
  }
  return result;
}

void thin_arguments(const Site& site, const Function& function, std::span<Operand> arguments) {
  CellState& state = site.walker.state();
  const Copies copies = copies_for(state.context(), function);
  if (function.reduction == Reduction::filter) return thin_filter(site, arguments, copies);

  SmallVector<int, 4> reduced;
  for (int i = 0; i < std::ssize(arguments); ++i) {
    const Kind kind = kind_at(function, i);
    // These say how to reduce, as UNIQUE's direction does, and whether TEXTJOIN skips.
    if (kind == Kind::any && i == 1) return;
    if (kind == Kind::logical && !arguments[i].is_empty() &&
        state.context().coerce(kind, arguments[i].value()).number == 0) {
      return;
    }
    if (kind != Kind::any && is_reduced(function, i)) reduced.push_back(i);
  }
  const bool are_paired =
      function.repeated == 0 || function.method_as<functions::Products>() != nullptr;
  if (are_paired && reduced.size() > 1) {
    SmallVector<Operand, 4> arrays;
    for (const int i : reduced) arrays.push_back(as_series(state, arguments[i]));
    const auto is_given = [&](int i) { return arguments[i].deferred() != nullptr; };
    if (std::ranges::none_of(reduced, is_given) ||
        !have_one_shape({arrays.data(), arrays.size()})) {
      return;
    }
    const Thinned left = thin(site, {arrays.data(), arrays.size()}, copies);
    for (std::size_t k = 0; k < reduced.size(); ++k) arguments[reduced[k]] = left.arrays[k];
    return;
  }
  for (const int i : reduced) {
    // A body passes over the blank end of a range by itself.
    const Operand array =
        function.general != nullptr ? as_series(state, arguments[i]) : arguments[i];
    if (tall_in(array) != nullptr) arguments[i] = thin(site, {&array, 1}, copies).arrays[0];
  }
}

}  // namespace filldown::eval
