#include "eval/call.hpp"

#include <algorithm>
#include <bitset>
#include <vector>

#include "eval/body_call.hpp"
#include "eval/filled_down.hpp"
#include "eval/indirect.hpp"
#include "eval/long_calls.hpp"
#include "eval/partial_reads.hpp"
#include "functions/general.hpp"
#include "syntax/result_ranges.hpp"

namespace filldown::eval {
namespace {

using functions::Context;
using functions::Extent;
using functions::ReferenceArray;

class GeneralCall final : public functions::Arguments {
 public:
  GeneralCall(const Site& site, const Function& function, std::span<Operand> operands,
              std::span<const NodeId> nodes)
      : Arguments(site.walker.state().context(), function, static_cast<int>(operands.size()),
                  site.scope.as_array),
        site_(site),
        row_(function),
        operands_(operands),
        nodes_(nodes) {}

  Operand call(const Function& function, std::span<const Operand> arguments) override {
    SmallVector<Operand, 4> copies(arguments.begin(), arguments.end());
    Operand result = invoke({site_.walker, site_.node, {site_.scope.frame, true}}, function,
                            {copies.data(), copies.size()});
    realise(site_, result);
    return result;
  }

  const Operand& unread(int index) override {
    if (index >= size()) return operand(index);
    if (!nodes_.empty() && !is_calculated_[index] && kind_at(row_, index) == Kind::any) {
      operands_[index] = site_.walker.defer(nodes_[index], site_.scope);
      is_calculated_[index] = true;
    }
    return operands_[index];
  }

  Operand progression(int rows, int columns, double start, double step) override {
    Operand result = eval::progression(site_.walker.state(), rows, columns, start, step);
    if (!site_.walker.state().remembers() || std::int64_t{rows} * columns < least_long_cells) {
      realise(site_, result);
    }
    return result;
  }

  std::optional<Operand> sifted(int index, const functions::Sieve& sieve) override {
    CellState& state = site_.walker.state();
    return state.remembers() ? eval::sifted(state, unread(index), sieve) : std::nullopt;
  }

  // The series of a function that `chooses`, if it is sure to calculate all its arguments.
  std::optional<Operand> choice_by_element() {
    const Operand& first = unread(0);
    const bool is_array = first.deferred() != nullptr || (site_.scope.as_array && is_long(first)) ||
                          (first.array() != nullptr && first.array()->size() > 1);
    if (!is_array) return {};
    for (int i = 1; i < size(); ++i) unread(i);
    return std::ranges::any_of(operands_, is_long) ? mapped(site_, row_, operands_) : std::nullopt;
  }

  Operand parse_reference(std::string_view text, Notation notation) override {
    return reference_in(text, notation, site_.walker.state());
  }

  std::vector<Value> filled_down(Cell cell, int rows) override {
    return eval::filled_down(cell, rows, site_.walker.state());
  }

 private:
  const Operand& given(int index) override {
    unread(index);
    realise(site_, operands_[index]);
    return operands_[index];
  }

  const Site& site_;
  const Function& row_;
  std::span<Operand> operands_;
  std::span<const NodeId> nodes_;
  std::bitset<functions::max_arguments> is_calculated_;
};

[[gnu::noinline]] Operand call_general(const Site& site, const Function& function,
                                       std::span<Operand> arguments,
                                       std::span<const NodeId> nodes) {
  const Context& context = site.walker.state().context();
  for (int i = 0; i < std::ssize(arguments); ++i) {
    Operand& argument = arguments[i];
    if (argument.is_empty()) continue;
    const Kind kind = kind_at(function, i);
    if (kind == Kind::reference && argument.areas() != nullptr) argument.areas()->set_unforeseen();
    if (kind == Kind::any || !argument.is_value()) continue;
    const Value value = context.coerce(kind, argument.value());
    if (value.tag == Tag::error && !function.catches_errors) return value;
    argument = value;
  }
  const CellState::Level level(site.walker.state());
  GeneralCall call(site, function, arguments, nodes);
  if (site.walker.state().remembers() && chooses(function)) {
    if (std::optional<Operand> series = call.choice_by_element()) return *series;
  }
  Operand result = function.general(call);
  if (call.failure()) result = *call.failure();
  return result;
}

// The size of an argument that the call must be repeated over, an element at a time. Bodies with a
// loop are mapped over arrays by that loop.
std::optional<Extent> extent_to_map(const Function& function, Kind kind, const Operand& argument) {
  if (const Array* array = argument.array()) {
    if (function.general != nullptr && functions::takes_one_value(kind)) return array->extent();
  } else if (const ReferenceArray* references = argument.references()) {
    if (kind != Kind::any && kind != Kind::array) return references->extent;
  }
  return {};
}

Operand element_at(const Operand& operand, int row, int column) {
  if (const Array* array = operand.array()) return array->stretched(row, column);
  const auto& [extent, items] = *operand.references();
  if (extent.rows == 1) row = 0;
  if (extent.columns == 1) column = 0;
  if (row >= extent.rows || column >= extent.columns) return Error::na;
  return items[row * extent.columns + column];
}

// Reads the references that are wanted as values. True if the call must then be repeated.
[[gnu::noinline]] bool prepare(const Site& site, const Function& function,
                               std::span<Operand> arguments) {
  bool is_mapped = false;
  for (int i = 0; i < std::ssize(arguments); ++i) {
    Operand& argument = arguments[i];
    if (argument.is_value()) continue;
    const Kind kind = kind_at(function, i);
    if (function.general == nullptr || functions::takes_one_value(kind)) realise(site, argument);
    if (functions::takes_one_value(kind)) {
      argument = site.walker.state().context().values(argument, site.scope.as_array);
    }
    is_mapped |= extent_to_map(function, kind, argument).has_value();
  }
  return is_mapped;
}

}  // namespace

[[gnu::noinline]] Operand call_for_each_element(const Site& site, const Function& function,
                                                std::span<Operand> arguments,
                                                std::span<const NodeId> nodes) {
  const CellState::Level level(site.walker.state());
  functions::Broadcast broadcast;
  std::vector<std::size_t> mapped;
  for (int i = 0; i < std::ssize(arguments); ++i) {
    const Kind kind = kind_at(function, i);
    if (kind == Kind::any && !nodes.empty()) {
      arguments[i] = site.walker.evaluate(nodes[i], site.scope);
    }
    const bool is_mapped = extent_to_map(function, kind, arguments[i]) ||
                           (functions::takes_one_value(kind) && arguments[i].array() != nullptr);
    if (!is_mapped) continue;
    const Array* array = arguments[i].array();
    broadcast.add(array != nullptr ? array->extent() : arguments[i].references()->extent);
    mapped.push_back(i);
  }
  Extent extent = broadcast.extent();
  if (function.is_volatile) extent = {extent.rows, extent.columns};
  if (extent.used_size() > site.walker.ast().limits.array_cells) return Error::num;

  std::vector<Operand> elements;
  const auto call_at = [&](int row, int column) {
    elements.assign(arguments.begin(), arguments.end());
    for (const std::size_t i : mapped) elements[i] = element_at(arguments[i], row, column);
    Operand result = invoke(site, function, elements);
    realise(site, result);
    return result;
  };
  // Only OFFSET and INDIRECT, which are volatile, give arrays of references.
  if (function.is_volatile && extent.size() <= max_rows) {
    auto results = std::make_shared<ReferenceArray>(ReferenceArray{extent});
    for (int i = 0; i < extent.size(); ++i) {
      results->items.push_back(call_at(i / extent.columns, i % extent.columns));
    }
    return std::shared_ptr<const ReferenceArray>(std::move(results));
  }
  const auto value_at = [&](int row, int column) {
    return site.walker.state().context().first_value(call_at(row, column), true);
  };
  functions::ArrayBuilder results(extent, site.walker.state().context().allowance().budget);
  results.set_all(value_at);
  const bool has_rest = extent.used_size() < extent.size();
  return std::move(results).finish(has_rest ? value_at(extent.rows - 1, extent.columns - 1)
                                            : Value{});
}

std::pair<const Operand*, std::span<const Operand>> split_criteria(
    const functions::Conditional& method, std::span<const Operand> arguments) {
  using ValuesAt = functions::Conditional::ValuesAt;
  if (method.values == ValuesAt::first) return {arguments.data(), arguments.subspan(1)};
  if (method.values == ValuesAt::nowhere) return {arguments.data(), arguments};
  const bool is_given = arguments.size() == 3 && !arguments[2].is_empty();
  return {&arguments[is_given ? 2 : 0], arguments.first(2)};
}

[[gnu::noinline]] void resize(const syntax::Node& call, const Operand& searched, Operand& results) {
  const functions::Areas* const model = searched.areas();
  const functions::Areas* const given = results.areas();
  if (model == nullptr || given == nullptr || !model->is_single() || !given->is_single()) return;
  const Area area = resized(call, model->first(), given->first());
  const bool has_grown = area.rows > given->first().rows || area.columns > given->first().columns;
  results = functions::Areas(area, given->is_foreseen() && !has_grown);
}

Operand invoke(const Site& site, const Function& function, std::span<Operand> arguments,
               std::span<const NodeId> nodes) {
  if (const syntax::Node& call = site.walker.ast()[site.node];
      call.resizes && call.function == &function) {
    resize(call, arguments[*searched_argument(call)], arguments[2]);
  }
  return site.walker.state().remembers() && std::ranges::any_of(arguments, is_long)
             ? invoke_on_long(site, function, arguments, nodes)
             : invoke_plainly(site, function, arguments, nodes);
}

Operand invoke_plainly(const Site& site, const Function& function, std::span<Operand> arguments,
                       std::span<const NodeId> nodes) {
  if (!std::ranges::all_of(arguments, &Operand::is_value) && prepare(site, function, arguments)) {
    return call_for_each_element(site, function, arguments, nodes);
  }
  if (function.general != nullptr) return call_general(site, function, arguments, nodes);
  if (site.walker.state().partial_reads() != nullptr) {
    // Each criterion of an array has an index of its own.
    for (int i = 0; i < std::ssize(arguments); ++i) {
      if (kind_at(function, i) != Kind::criterion || arguments[i].array() == nullptr) continue;
      return call_for_each_element(site, function, arguments, nodes);
    }
    if (auto result = call_reading_partly(site, function, arguments)) return *result;
  }
  return call_with_body(site.walker.state(), function, arguments, site.node);
}

}  // namespace filldown::eval
