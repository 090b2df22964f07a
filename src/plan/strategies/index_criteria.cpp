// A formula's shape suggests a relation for each criterion: that of a sign joined to a value, or
// else equality. Where the ranges are fixed, one cached index serves the rows that bear this out,
// and kernels probe it. The other rows, and other shapes, are answered by a step on the CPU.
#include <algorithm>
#include <limits>

#include "functions/criterion.hpp"
#include "index/criteria.hpp"
#include "plan/ir/shape.hpp"
#include "plan/strategies/strategy.hpp"

namespace filldown::kernel {
#include "statistics/conditional.cl"
}

namespace filldown::plan {
namespace {

using Use = op::Part::Use;

using Signature = functions::Conditional;
using ValuesAt = Signature::ValuesAt;

// Indexes copy the cells of a range that has several columns.
constexpr std::int64_t most_cells = std::int64_t{64} * max_rows;

struct Criterion {
  NodeId range;
  NodeId relation;
  NodeId operand;
  int expected = kernel::EQUAL_TO;
  bool is_filter = false;
  // Whether a row may turn out to have another relation.
  bool is_unsure = false;
  // Whether the formula joins a wildcard to it.
  bool is_pattern = false;

  bool is_key() const { return !is_filter && expected == kernel::EQUAL_TO; }
  bool is_bound() const { return expected >= kernel::LESS_THAN; }
};

class CriteriaPlanner {
 public:
  CriteriaPlanner(Graph& graph, const Signature& signature, std::span<const NodeId> operands)
      : graph_(graph), signature_(signature), values_(operands.front()) {
    if (signature.values == ValuesAt::first) operands = operands.subspan(1);
    if (signature.values == ValuesAt::last) {
      const std::optional<Value> given = graph.constant_of(operands.back());
      if (!given ||
          !kernel::stands_for_no_values({given->number, static_cast<kernel::Code>(given->tag)})) {
        values_ = operands.back();
      }
    }
    for (; operands.size() >= 3; operands = operands.subspan(3)) {
      criteria_.push_back(criterion(operands[0], operands[1], operands[2]));
    }
  }

  std::optional<NodeId> plan() {
    if (!ranges_suit() ||
        count_if([](const Criterion& c) { return !c.is_filter; }) > index::max_varying_criteria) {
      return std::nullopt;
    }
    const bool keys_alone =
        count_if([](const Criterion& c) { return c.expected != kernel::EQUAL_TO; }) == 0;
    // A short range keeps Excel's order, which only the totals of groups do.
    const Reference* cells = cells_of(shape());
    if (cells != nullptr && is_short(*cells) && (moves(*cells) || !keys_alone)) return std::nullopt;

    if (count_if(&Criterion::is_pattern) > 0) return checked(by_row(false, false));

    const Shape movement = cells != nullptr ? shape_of(*cells) : Shape::fixed;
    if (movement != Shape::fixed) {
      const bool counts = signature_.aggregate == kernel::COUNT_MATCHES;
      return by_row(keys_alone && (counts || movement == Shape::growing), false);
    }
    const auto excludes = [](const Criterion& c) { return c.expected == kernel::NOT_EQUAL_TO; };
    if (count_if(excludes) > 0) {
      return checked(by_row(count_if(excludes) + count_if(&Criterion::is_bound) == 1, false));
    }
    if (!bounds_share_range()) return checked(by_row(false, false));

    const NodeId probed = keys_alone ? probe_totals() : probe_bands();
    if (count_if(&Criterion::is_unsure) == 0) return checked(probed);
    return checked(graph_.call(BodyId::unless_answered, {by_row(true, true), probed}));
  }

 private:
  template <class Test>
  std::ptrdiff_t count_if(const Test& test) const {
    return std::ranges::count_if(criteria_, test);
  }

  NodeId shape() const { return criteria_.front().range; }

  // Null for a computed range. Adding a node invalidates it.
  const Reference* cells_of(NodeId id) const {
    const auto* range = graph_[id].as<op::Range>();
    return range != nullptr ? &range->cells : nullptr;
  }

  Operands ranges() const {
    Operands all = {values_};
    for (const Criterion& criterion : criteria_) all.push_back(criterion.range);
    return all;
  }

  Criterion criterion(NodeId range, NodeId relation, NodeId operand) {
    if (graph_[relation].is_invariant) return {range, relation, operand, kernel::EQUAL_TO, true};
    if (graph_.body_of(relation) == BodyId::plain_relation) {
      return {range, graph_.mode(kernel::EQUAL_TO), operand};
    }
    NodeId source = graph_[relation].operands[0];
    std::optional<int> sign;
    if (graph_.body_of(source) == BodyId::join_values) {
      const auto* left = graph_[graph_[source].operands[0]].as<op::Text>();
      if (left != nullptr) sign = functions::relation_of_sign(left->text);
      if (sign) source = graph_[source].operands[1];
    }
    const NodeId split = graph_.build(index::split_criteria({sign.value_or(-1)}), {source});
    return {range,
            graph_.part(split, 0, Use::column),
            graph_.part(split, 1, Use::column, TagSet::any),
            sign.value_or(kernel::EQUAL_TO),
            false,
            true,
            joins_wildcard(source)};
  }

  bool joins_wildcard(NodeId id) const {
    if (graph_.dialect().patterns == Dialect::Patterns::none) return false;
    const auto is_wild = [&](NodeId part) {
      const auto* text = graph_[part].as<op::Text>();
      return text != nullptr && text->text.find_first_of("*?") != std::string::npos;
    };
    for (; graph_.body_of(id) == BodyId::join_values; id = graph_[id].operands[0]) {
      if (std::ranges::any_of(graph_[id].operands, is_wild)) return true;
    }
    return false;
  }

  // Whether the ranges are alike in every row. Computed ones are fixed, and are checked later.
  bool ranges_suit() const {
    const auto measure = [&](const Reference& r) {
      return std::tuple(shape_of(r), width_of(r), r.bottom.index - r.top.index);
    };
    const Reference* first = cells_of(shape());
    return std::ranges::all_of(ranges(), [&](NodeId id) {
      const Reference* cells = cells_of(id);
      if (!graph_[id].is_range() || graph_[id].is_invariant != graph_[shape()].is_invariant) {
        return false;
      }
      if (cells == nullptr) return true;
      return std::int64_t{width_of(*cells)} * height_of(*cells).value_or(max_rows) <= most_cells &&
             (!moves(*cells) || measure(*cells) == measure(*first));
    });
  }

  // SUMIF and AVERAGEIF take values of any shape.
  NodeId checked(NodeId result) {
    const Operands all = ranges();
    const auto matches_first = [&](NodeId id) {
      const Reference* a = cells_of(id);
      const Reference* b = cells_of(shape());
      return id == shape() || (a != nullptr && b != nullptr && width_of(*a) == width_of(*b) &&
                               height_of(*a) == height_of(*b));
    };
    if (signature_.values == ValuesAt::last || std::ranges::all_of(all, matches_first))
      return result;
    return graph_.select(graph_.probe(BodyId::shapes_agree, all), result, result);
  }

  bool bounds_share_range() const {
    const auto first = std::ranges::find_if(criteria_, &Criterion::is_bound);
    return count_if([&](const Criterion& c) { return c.is_bound() && c.range != first->range; }) ==
           0;
  }

  NodeId by_row(bool is_linear, bool follows_index) {
    Operands operands = {values_, shape()};
    for (const Criterion& c : criteria_) {
      operands.insert(operands.end(), {c.range, c.relation, c.operand, graph_.mode(c.expected)});
    }
    const Reference* cells = cells_of(shape());
    const bool keeps_order = cells != nullptr && is_short(*cells);
    const auto& recipe = is_linear ? index::criteria_by_row : index::criteria_scan;
    const index::Order order = recipe({signature_.aggregate, 0, follows_index, keeps_order});
    const TagSet answers = TagSet::number | TagSet::error;
    return graph_.part(graph_.build(order, std::move(operands)), 0, Use::column,
                       follows_index ? answers | TagSet::blank : answers);
  }

  NodeId build(const index::Recipe<index::CriteriaSettings>& recipe, const Operands& last = {}) {
    Operands operands = {values_, shape()};
    for (const Criterion& c : criteria_) {
      if (c.is_filter) operands.insert(operands.end(), {c.range, c.relation, c.operand});
    }
    for (const Criterion& c : criteria_) {
      if (c.is_key()) operands.push_back(c.range);
    }
    operands.insert(operands.end(), last.begin(), last.end());
    const auto filters = static_cast<int>(count_if(&Criterion::is_filter));
    return graph_.build(recipe({signature_.aggregate, filters}), std::move(operands));
  }

  NodeId flat(NodeId index, int part) { return graph_.part(index, part, Use::flat); }

  NodeId group(NodeId index, int first_part) {
    Operands keys;
    for (const Criterion& c : criteria_) {
      if (c.is_key()) keys.push_back(c.operand);
    }
    if (keys.empty()) return graph_.mode(1);
    if (keys.size() == 1) keys.push_back(graph_.mode(0));
    NodeId so_far = keys[0];
    for (int key = 1, part = first_part; key < std::ssize(keys); ++key, part += 2) {
      so_far = graph_.probe(BodyId::criteria_group,
                            {flat(index, part), flat(index, part + 1), so_far, keys[key]});
    }
    return so_far;
  }

  NodeId probe_totals() {
    // Formulas that differ only in a typed criterion then share the index.
    for (Criterion& c : criteria_) {
      const bool is_equality = graph_.constant_of(c.relation) == Value::of_number(kernel::EQUAL_TO);
      if (graph_.subject().is_short && is_equality) c.is_filter = false;
    }
    const NodeId index = build(index::grouped_totals);
    return graph_.probe(BodyId::criteria_group_result, {flat(index, 0), group(index, 1)});
  }

  NodeId limit(bool is_lower) {
    std::optional<NodeId> tightest;
    for (const Criterion& c : criteria_) {
      if (!c.is_bound() || (c.expected >= kernel::GREATER_THAN) != is_lower) continue;
      const NodeId own = graph_.call(BodyId::band_limit, {graph_.mode(c.expected), c.operand});
      tightest = tightest ? graph_.call(is_lower ? BodyId::combine_max : BodyId::combine_min,
                                        {*tightest, own})
                          : own;
    }
    constexpr double most = std::numeric_limits<double>::max();
    return tightest ? *tightest : graph_.mode(is_lower ? -most : most);
  }

  NodeId probe_bands() {
    const NodeId bounded = std::ranges::find_if(criteria_, &Criterion::is_bound)->range;
    const NodeId index = build(index::grouped_bands, {bounded});
    Operands operands = {graph_.mode(signature_.aggregate)};
    for (int part = 0; part < index::band_parts; ++part) operands.push_back(flat(index, part));
    operands.insert(operands.end(), {group(index, index::band_parts), limit(true), limit(false)});
    return graph_.probe(BodyId::band_result, std::move(operands));
  }

  Graph& graph_;
  const Signature& signature_;
  NodeId values_;
  std::vector<Criterion> criteria_;
};

}  // namespace

Planned plan(Graph& graph, const Operands& operands, const Signature& conditional) {
  const auto is_recurrent = [&](NodeId id) { return graph[id].is_recurrent; };
  if (std::ranges::any_of(operands, is_recurrent)) return std::nullopt;
  return CriteriaPlanner(graph, conditional, operands).plan();
}

}  // namespace filldown::plan
