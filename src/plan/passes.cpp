#include "plan/passes.hpp"

namespace filldown::plan {
namespace {

Graph simplify(const Graph& graph) { return merge_common(fold_constants(narrow_types(graph))); }

}  // namespace

Graph optimised_graph(const Subject& subject) {
  const Graph planned = simplify(choose_strategies(simplify(lower(subject))));
  // A rewrite keeps only what the results need.
  return rewrite(planned, unchanged);
}

}  // namespace filldown::plan
