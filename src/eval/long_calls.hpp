// Calls that have a long argument, where the batch has a memory. Each gives the bits of the plain
// call, in less time the more cells ask the like.
#pragma once

#include "eval/series.hpp"

namespace filldown::eval {

// As `invoke`.
Operand invoke_on_long(const Site& site, const Function& function, std::span<Operand> arguments,
                       std::span<const NodeId> nodes);

// Whether a function gives, for arrays, an array of what it gives for each element.
bool works_by_element(const Function& function);
// Whether its result follows from the values of its arguments.
bool is_pure(const Function& function);

// The strategies, by the method of a function's body. Each is empty where it does not apply. The
// arguments that want one value are single values, unless it says otherwise.

// In running_totals.cpp: folds and criteria go on from where a shorter range ended.
std::optional<Operand> running_fold(const Site& site, const Function& function,
                                    std::span<const Operand> arguments);
std::optional<Operand> running_matches(const Site& site, const Function& function,
                                       std::span<const Operand> arguments);
// COUNTIF of a range that grows, for each of a series of criteria.
std::optional<Operand> running_counts(const Site& site, const Function& function,
                                      std::span<const Operand> arguments);

// In probes.cpp: searches and order statistics read a few rows.
bool is_exact_search(const functions::Context& context, const Function& function,
                     std::span<const Operand> arguments);
std::optional<Operand> probed_search(const Site& site, const Function& function,
                                     std::span<const Operand> arguments);
std::optional<Operand> probed_order(const Site& site, const Function& function,
                                    std::span<const Operand> arguments);
// How many numbers of a series meet an inequality.
std::optional<Operand> probed_count(const Site& site, const Operand& series, int relation,
                                    double x);

}  // namespace filldown::eval
