#include "plan/reordering.hpp"

#include <algorithm>
#include <string_view>

#include "functions/registry.hpp"
#include "plan/shape.hpp"

namespace filldown::plan {
namespace {

// These count or choose among the cells of their ranges.
constexpr std::string_view adding_nothing[] = {
    "AND",      "COUNT",          "COUNTA",         "COUNTBLANK",   "COUNTIF",
    "COUNTIFS", "HLOOKUP",        "LARGE",          "LOOKUP",       "MATCH",
    "MAX",      "MAXIFS",         "MEDIAN",         "MIN",          "MINIFS",
    "OR",       "PERCENTILE.EXC", "PERCENTILE.INC", "QUARTILE.EXC", "QUARTILE.INC",
    "RANK.AVG", "RANK.EQ",        "SMALL",          "VLOOKUP",      "XMATCH"};

// A plan leaves the ranges of a general function to the evaluator, or only searches them.
bool may_add_ranges(const functions::Function& function) {
  const auto is_range = [](const functions::Parameter& parameter) {
    return !takes_one_value(parameter.kind) && !is_supplied(parameter.kind);
  };
  return function.general == nullptr &&
         std::ranges::any_of(std::span(function.parameters).first(function.parameter_count),
                             is_range) &&
         (function.name == nullptr || std::ranges::count(adding_nothing, function.name) == 0);
}

}  // namespace

bool may_reorder(const syntax::Ast& ast, Cell first, Direction direction) {
  const auto all_arguments = [&](const syntax::Node& call, auto suits) {
    return std::ranges::all_of(ast.children(call), [&](syntax::NodeId id) {
      const syntax::Node& node = ast[id];
      return node.kind < syntax::NodeKind::reference ||
             (node.kind == syntax::NodeKind::reference &&
              suits(normalised(ast.references[node.index], first, direction)));
    });
  };
  // Short ranges are unrolled in order, and a call in which nothing moves is made once, as it is.
  return std::ranges::any_of(ast.nodes, [&](const syntax::Node& node) {
    return node.kind == syntax::NodeKind::call && may_add_ranges(*node.function) &&
           !all_arguments(node, is_short) &&
           !all_arguments(node, [](const Reference& cells) { return !moves(cells); });
  });
}

}  // namespace filldown::plan
