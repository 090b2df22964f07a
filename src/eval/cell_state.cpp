#include "eval/cell_state.hpp"

#include <algorithm>

#include "filldown/engine.hpp"

namespace filldown::eval {

Value CellState::next_stream(NodeId site) {
  auto draws = std::find_if(draws_.begin(), draws_.end(),
                            [site](const Draws& entry) { return entry.site == site; });
  if (draws == draws_.end()) draws = draws_.insert(draws, {site, 0});
  const Recalculation& recalculation = context_.recalculation;
  return Value::of_number(functions::random_stream(recalculation.seed, recalculation.number,
                                                   context_.own.sheet, site, draws->count++));
}

}  // namespace filldown::eval
