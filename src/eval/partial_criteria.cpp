// SUMIFS and its kin over long ranges whose values are calculated as the walk goes.
//
// A *selection* is the places that pass the criteria of a call, other than its bounds on one range
// of numbers. Calls with the same criteria share it. Its places are sorted by those numbers, under
// a segment tree whose totals are filled in as their cells become known. With no bounds there is
// one total, in Excel's order.
#include <algorithm>
#include <bit>
#include <numeric>

#include "base/version_digest.hpp"
#include "eval/call.hpp"
#include "eval/partial_memory.hpp"

namespace filldown::kernel {
#include "statistics/conditional.cl"
}

namespace filldown::eval {
namespace {

struct Total {
  kernel::Matches matches;
  // The place of `matches.error`.
  int error_place = 0;
};

}  // namespace

struct PartialReads::Memory::Selection {
  std::vector<int> places;
  // Of the bounded range, by place.
  std::vector<double> numbers;
  // The criteria that were not tested, because their ranges were not calculated.
  std::vector<std::size_t> untested;
  // The root is 1, and node i has the children 2i and 2i + 1.
  std::vector<std::optional<Total>> totals;
};

namespace {

using functions::Conditional;
using Selection = PartialReads::Memory::Selection;

// A leaf of the tree.
constexpr int places_of_a_leaf = 8;

struct Criterion {
  CellLine line;
  int relation;
  Value operand;
  bool is_calculated;
  bool is_bound = false;
};

class Aggregate {
 public:
  Aggregate(const functions::Context& context, PartialReads& reads, int aggregate)
      : context_(context),
        env_(context.env()),
        memory_(reads.memory()),
        asking_(context),
        aggregate_(aggregate) {}

  // False unless all ranges are long lines of one shape, and all criteria are single values.
  bool bind(const Function& function, std::span<const Operand> arguments) {
    const auto line_of = [&](const Operand& argument) -> std::optional<CellLine> {
      const functions::Areas* areas = argument.areas();
      const Area* shape =
          arguments[0].areas() != nullptr ? &arguments[0].areas()->first() : nullptr;
      if (areas == nullptr || !areas->is_single() || !CellLine::is_one(areas->first()) ||
          areas->first().rows != shape->rows || areas->first().columns != shape->columns) {
        return std::nullopt;
      }
      return CellLine{areas->first()};
    };
    const auto [given, pairs] = split_criteria(*function.method_as<Conditional>(), arguments);
    const std::optional<CellLine> values = line_of(arguments[0]) ? line_of(*given) : std::nullopt;
    if (!values || values->length() <= most_scanned_cells) return false;
    values_ = *values;
    for (arguments = pairs; !arguments.empty(); arguments = arguments.subspan(2)) {
      const functions::Areas* areas = arguments[0].areas();
      if (areas == nullptr || !areas->is_single() || !arguments[1].is_value() ||
          areas->first().rows != values_.area.rows ||
          areas->first().columns != values_.area.columns) {
        return false;
      }
      const auto split = [&](BodyId part) {
        return context_.apply(context_.registry.body(part), arguments[1].value());
      };
      criteria_.push_back({{areas->first()},
                           static_cast<int>(split(BodyId::criterion_relation).number),
                           split(BodyId::criterion_operand),
                           context_.cells.is_calculated(areas->first())});
    }
    // Such a count would take in the blanks past the used cells.
    const auto takes_blanks = [&](const Criterion& each) { return meets(each, {}); };
    return aggregate_ != kernel::COUNT_MATCHES || !std::ranges::all_of(criteria_, takes_blanks);
  }

  std::optional<Value> calculate(bool ranges_move) {
    const std::shared_ptr<Selection> selection = find_selection(ranges_move);
    if (!selection) return std::nullopt;
    const auto size = static_cast<int>(selection->places.size());
    const std::optional<Total> total = bounded_ != nullptr
                                           ? total_within_bounds(*selection)
                                           : total_of(*selection, 1, 0, size, 0, size);
    if (!total) return Value::of_error(Error::getting_data);
    return from_body(kernel::result_of_matches(aggregate_, total->matches));
  }

 private:
  bool meets(const Criterion& criterion, Value cell) const {
    return kernel::satisfies(env_, for_body(cell), criterion.relation, for_body(criterion.operand));
  }

  // Null if it would not repay its making.
  std::shared_ptr<Selection> find_selection(bool ranges_move) {
    const Criterion* key = nullptr;
    VersionDigest digest;
    const auto add_area = [&](const Area& a) {
      digest.add(a.sheet).add(a.row).add(a.column).add(a.rows).add(a.columns);
    };
    add_area(values_.area);
    for (Criterion& each : criteria_) {
      add_area(each.line.area);
      const Value operand = each.operand;
      each.is_bound = !ranges_move && each.is_calculated && operand.tag == Tag::number &&
                      each.relation >= kernel::LESS_THAN && each.relation <= kernel::AT_LEAST &&
                      (bounded_ == nullptr || bounded_->line.area == each.line.area);
      if (each.is_bound) bounded_ = &each;
      if (key == nullptr && each.is_calculated && each.relation == kernel::EQUAL_TO &&
          operand.tag != Tag::blank) {
        key = &each;
      }
      digest.add(each.is_bound ? -1 : each.relation);
      if (each.is_bound) continue;
      const double code =
          operand.tag == Tag::text ? text_class(env_, operand.number) : operand.number;
      digest.add(static_cast<int>(operand.tag)).add(std::bit_cast<std::uint64_t>(code));
    }
    const Version name = digest.add(aggregate_).add(env_.dialect).version();
    // The order of a sum must follow from the formula alone, and not from what was asked before.
    if (key == nullptr && ranges_move) return nullptr;
    if (std::shared_ptr<Selection> known = memory_.selections.find(name)) return known;
    const auto made = std::make_shared<Selection>(select(key));
    return memory_.selections.keep(name, made, made->places.size() + 8);
  }

  Selection select(const Criterion* key) const {
    Selection selection;
    for (std::size_t i = 0; i < criteria_.size(); ++i) {
      if (!criteria_[i].is_calculated) selection.untested.push_back(i);
    }
    std::vector<std::pair<double, int>> found;
    const auto consider = [&](int place) {
      const auto passes = [&](const Criterion& each) {
        return !each.is_calculated || each.is_bound ||
               meets(each, read_cell(context_.cells, each.line[place]));
      };
      const Value number = bounded_ != nullptr ? read_cell(context_.cells, bounded_->line[place])
                                               : Value::of_number(0);
      if (kernel::is_numeric(env_, for_body(number)) && std::ranges::all_of(criteria_, passes)) {
        found.emplace_back(number.number, place);
      }
      return true;
    };
    if (key != nullptr) {
      memory_.for_each_candidate(context_, key->line, key->operand, false, consider);
    } else {
      int used = used_length(values_);
      for (const Criterion& each : criteria_) used = std::max(used, used_length(each.line));
      for (int place = 0; place < used; ++place) consider(place);
    }
    if (bounded_ != nullptr) std::ranges::sort(found);
    for (const auto& [number, place] : found) {
      selection.places.push_back(place);
      if (bounded_ != nullptr) selection.numbers.push_back(number);
    }
    selection.totals.resize(bounded_ != nullptr ? 4 * (found.size() / places_of_a_leaf + 1) : 2);
    return selection;
  }

  int used_length(const CellLine& line) const {
    const Area used = memory_.used_part(context_.cells, line.area);
    return line.is_across() ? used.columns : used.rows;
  }

  std::optional<Total> total_within_bounds(Selection& selection) {
    const std::vector<double>& numbers = selection.numbers;
    auto first = numbers.begin();
    auto last = numbers.end();
    bool has_top = false;
    for (const Criterion& each : criteria_) {
      if (!each.is_bound) continue;
      const bool is_top = each.relation <= kernel::AT_MOST;
      has_top |= is_top;
      (is_top ? last : first) = std::partition_point(
          first, last, [&](double x) { return meets(each, Value::of_number(x)) == is_top; });
    }
    const std::optional<Total> total = total_of(selection, 1, 0, static_cast<int>(numbers.size()),
                                                static_cast<int>(first - numbers.begin()),
                                                static_cast<int>(last - numbers.begin()));
    // The cells nearest the open end are likely to need the fewest others, and so should go first.
    if (!has_top) asking_.reverse();
    return total;
  }

  // Of the part of [first, last) that lies in a node over [start, end). Empty if cells are needed.
  std::optional<Total> total_of(Selection& selection, int node, int start, int end, int first,
                                int last) {
    const bool is_whole = first <= start && end <= last;
    if (is_whole && selection.totals[node]) return selection.totals[node];
    std::optional<Total> total = Total{kernel::no_matches(aggregate_)};
    if (last <= start || end <= first) return total;
    if (bounded_ == nullptr || end - start <= places_of_a_leaf) {
      bool is_known = true;
      for (int i = std::max(start, first); i < std::min(end, last); ++i) {
        is_known &= add(selection, selection.places[i], *total);
      }
      if (!is_known) return std::nullopt;
    } else {
      const int middle = std::midpoint(start, end);
      const std::optional<Total> low = total_of(selection, 2 * node, start, middle, first, last);
      const std::optional<Total> high = total_of(selection, 2 * node + 1, middle, end, first, last);
      if (!low || !high) return std::nullopt;
      total = merged(*low, *high);
    }
    if (is_whole) selection.totals[node] = total;
    return total;
  }

  // False if a cell is needed.
  bool add(const Selection& selection, int place, Total& total) {
    for (const std::size_t i : selection.untested) {
      const Cell cell = criteria_[i].line[place];
      if (!asking_.may_read(cell)) return false;
      if (!meets(criteria_[i], read_cell(context_.cells, cell))) return true;
    }
    const bool counts = aggregate_ == kernel::COUNT_MATCHES;
    if (!counts && !asking_.may_read(values_[place])) return false;
    const Value value = counts ? Value{} : read_cell(context_.cells, values_[place]);
    if (value.tag == Tag::error &&
        (total.matches.error == kernel::OK || place < total.error_place)) {
      total.matches.error = kernel::OK;
      total.error_place = place;
    }
    kernel::add_match(env_, aggregate_, &total.matches, for_body(value));
    return true;
  }

  Total merged(const Total& a, const Total& b) const {
    const bool is_b_first = a.matches.error == kernel::OK ||
                            (b.matches.error != kernel::OK && b.error_place < a.error_place);
    Total total = is_b_first ? b : a;
    total.matches.total = kernel::combine_matches(aggregate_, a.matches.total, b.matches.total);
    total.matches.count = a.matches.count + b.matches.count;
    return total;
  }

  const functions::Context& context_;
  kernel::Env env_;
  PartialReads::Memory& memory_;
  functions::Asking asking_;
  int aggregate_;
  CellLine values_ = {};
  SmallVector<Criterion, 4> criteria_;
  // One of the criteria that bound the sorted range, if there are any.
  const Criterion* bounded_ = nullptr;
};

}  // namespace

std::optional<Value> indexed_aggregate(const functions::Context& context, PartialReads& reads,
                                       const Function& function, std::span<const Operand> arguments,
                                       bool ranges_move) {
  Aggregate aggregate(context, reads, function.method_as<Conditional>()->aggregate);
  return aggregate.bind(function, arguments) ? aggregate.calculate(ranges_move) : std::nullopt;
}

}  // namespace filldown::eval
