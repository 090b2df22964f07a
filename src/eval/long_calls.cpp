#include "eval/long_calls.hpp"

#include <algorithm>
#include <bit>

#include "eval/partial_reads.hpp"
#include "eval/thinning.hpp"

namespace filldown::eval {
namespace {

using functions::Conditional;
using functions::OrderStatistic;
using functions::Search;

std::span<const functions::Parameter> parameters_of(const Function& function) {
  return std::span(function.parameters).first(function.parameter_count);
}

class LongCall {
 public:
  LongCall(const Site& site, const Function& function, std::span<Operand> arguments,
           std::span<const NodeId> nodes)
      : site_(site),
        state_(site.walker.state()),
        function_(function),
        body_(state_.context().registry.receiver(function)),
        arguments_(arguments),
        nodes_(nodes) {}

  Operand run() {
    read_values();
    if (!is_mapped_ && is_indexed_by_walk()) return plainly();
    // A range that moves is not asked for twice.
    if (!is_mapped_ && body_.method_as<Conditional>() != nullptr &&
        has_moving_range(site_.walker.ast(), site_.node)) {
      if (auto total = running_matches(site_, function_, arguments_)) return *total;
    }
    const std::optional<Version> name = identity();
    std::optional<Operand> result = name ? recall(state_, *name) : std::nullopt;
    if (!result) {
      // Only these tell that a result was for the own cell alone.
      const std::uint64_t occasion = state_.occasion();
      bool& intersected = *state_.context().intersected;
      const bool had_intersected = std::exchange(intersected, false);
      result = is_mapped_ ? for_each_element() : once();
      const bool is_for_all = !intersected && occasion == state_.occasion();
      intersected |= had_intersected;
      if (!name || !is_for_all || state_.context().needed) return *result;
      remember(state_, *name, *result);
    }
    const Array* const array = result->array();
    return array != nullptr && array->size() >= least_long_cells ? named(*array, *name) : *result;
  }

 private:
  void read_values() {
    for (int i = 0; i < std::ssize(arguments_); ++i) {
      Operand& argument = arguments_[i];
      is_mapped_ |= argument.references() != nullptr;
      if (argument.is_value() || !takes_one_value(kind_at(function_, i))) continue;
      if (site_.scope.as_array) argument = as_series(state_, argument);
      if (argument.deferred() == nullptr) {
        argument = state_.context().values(argument, site_.scope.as_array);
      }
      is_mapped_ |= !argument.is_value();
    }
  }

  // A walk has indexes of its own for ranges that may not be calculated, and adds bands its way.
  bool is_indexed_by_walk() const {
    if (state_.partial_reads() == nullptr) return false;
    if (body_.method_as<Search>() != nullptr) return arguments_[1].areas() != nullptr;
    return body_.method_as<Conditional>() != nullptr &&
           !has_moving_range(site_.walker.ast(), site_.node);
  }

  std::optional<Version> identity() {
    VersionDigest digest;
    digest.add(std::bit_cast<std::uintptr_t>(&function_)).add(site_.scope.as_array ? 1 : 0);
    for (int i = 0; i < std::ssize(arguments_); ++i) {
      if (!nodes_.empty() && kind_at(function_, i) == Kind::any) {
        // It is calculated only if the body asks, so it must cost nothing and read no cell.
        if (site_.walker.ast()[nodes_[i]].kind >= syntax::NodeKind::call) return {};
        arguments_[i] = site_.walker.defer(nodes_[i], site_.scope);
      }
      if (!identify(state_, arguments_[i], digest)) return {};
    }
    return digest.version();
  }

  Operand once() {
    std::optional<Operand> result;
    if (body_.method_as<Conditional>() != nullptr) {
      result = running_matches(site_, function_, arguments_);
    } else if (body_.method_as<Search>() != nullptr) {
      result = probed_search(site_, function_, arguments_);
    } else if (body_.method_as<OrderStatistic>() != nullptr) {
      result = probed_order(site_, function_, arguments_);
    } else {
      result = running_fold(site_, function_, arguments_);
    }
    if (result) return *result;
    if (function_.reduction != functions::Reduction::none) {
      thin_arguments(site_, function_, arguments_);
    }
    return plainly();
  }

  // A body would scan its ranges for each element, where single calls share an index.
  Operand for_each_element() {
    if (auto counts = running_counts(site_, function_, arguments_)) return *counts;
    bool has_long = false;
    for (int i = 0; i < std::ssize(arguments_); ++i) {
      const Operand& argument = arguments_[i];
      if (takes_one_value(kind_at(function_, i))) continue;
      if (!is_long(argument) && !argument.is_empty()) return plainly();
      has_long |= !argument.is_empty();
    }
    const bool has_index = body_.method_as<Search>() != nullptr
                               ? is_exact_search(state_.context(), function_, arguments_)
                               : body_.method_as<Conditional>() != nullptr ||
                                     body_.method_as<OrderStatistic>() != nullptr;
    if (!has_long || !has_index) return plainly();
    for (int i = 0; i < std::ssize(arguments_); ++i) {
      if (takes_one_value(kind_at(function_, i))) realise(site_, arguments_[i]);
    }
    return call_for_each_element(site_, function_, arguments_, nodes_);
  }

  Operand plainly() const { return invoke_plainly(site_, function_, arguments_, nodes_); }

  const Site& site_;
  CellState& state_;
  const Function& function_;
  const Function& body_;
  std::span<Operand> arguments_;
  std::span<const NodeId> nodes_;
  // Whether it is given several values where it wants one.
  bool is_mapped_ = false;
};

}  // namespace

bool is_pure(const Function& function) {
  return !function.is_volatile && !function.finds_cells &&
         std::ranges::none_of(parameters_of(function), [](const functions::Parameter& parameter) {
           return parameter.is_passed_on || parameter.kind == Kind::reference ||
                  parameter.lambda != functions::Lambda::none || is_supplied(parameter.kind);
         });
}

bool works_by_element(const Function& function) {
  return std::ranges::all_of(parameters_of(function), functions::takes_one_value,
                             &functions::Parameter::kind) &&
         is_pure(function);
}

Operand invoke_on_long(const Site& site, const Function& function, std::span<Operand> arguments,
                       std::span<const NodeId> nodes) {
  if (works_by_element(function)) {
    if (std::optional<Operand> series = mapped(site, function, arguments)) return *series;
  } else if (is_pure(function) && !chooses(function)) {
    return LongCall(site, function, arguments, nodes).run();
  }
  return invoke_plainly(site, function, arguments, nodes);
}

}  // namespace filldown::eval
