// The bodies of lookups and criteria are compiled once more here, with a `cell` that asks for each
// cell as they come to it. So what they depend on is exactly what they read.
#include "eval/partial_reads.hpp"

#include <algorithm>
#include <deque>

#include "eval/body_call.hpp"
#include "eval/call.hpp"
#include "eval/partial_memory.hpp"
#include "functions/loop.hpp"

namespace filldown::kernel {

// The grid of a range that is read on demand: no real column has a negative number of rows.
struct DemandedCells : Column {
  const functions::Context& context;
  eval::PartialReads& reads;
  Area area;

  static const DemandedCells* behind(const Range& range) {
    if (range.used_columns == 0 || range.grid.columns->rows >= 0) return nullptr;
    return static_cast<const DemandedCells*>(range.grid.columns);
  }
};

namespace on_demand {

FN Value demanded_cell(Range range, int row, int column) {
  const DemandedCells* const cells = DemandedCells::behind(range);
  if (cells == nullptr || row >= range.used_rows || column >= range.used_columns) {
    return cell(range, row, column);
  }
  const auto [sheet, top, left, rows, columns] = cells->area;
  return eval::for_body(
      cells->context.read(Cell{sheet, top + range.top + row, left + range.left + column}));
}

#define cell demanded_cell
#include "lookup/search.cl"

// `find_equal`, through an index where the keys are all calculated.
FN double find_indexed(Env env, Value key, Range table, double axis, double reading,
                       double backward) {
  const KeyLine keys = key_line(table, static_cast<int>(axis));
  const DemandedCells* const cells = DemandedCells::behind(table);
  if (cells == nullptr || keys.used <= eval::most_scanned_cells) {
    return find_equal(env, key, table, axis, reading, backward);
  }
  eval::CellLine line = {cells->area};
  (keys.across ? line.area.rows : line.area.columns) = 1;
  const functions::Context& context = cells->context;
  if (!context.cells.is_calculated(line.area)) {
    return find_equal(env, key, table, axis, reading, backward);
  }
  const Env plain = reading_keys(env, static_cast<int>(reading));
  if (!cells->reads.is_final() || key.tag == BLANK ||
      (key.tag == TEXT && static_cast<int>(reading) != KEY_AS_WRITTEN &&
       is_pattern(plain, key.number))) {
    const HeldRange held(context.cells, line.area, context.pool);
    return find_equal(env, key, held.range(), axis, reading, backward);
  }
  int found = 0;
  cells->reads.memory().for_each_candidate(context, line, functions::as_value(key), backward != 0,
                                           [&](int i) {
                                             if (same_value(plain, key_at(keys, i), key))
                                               found = i + 1;
                                             return found == 0;
                                           });
  return found;
}

// `find_nearest`, likewise.
FN double find_nearest_indexed(Env env, Value key, Range keys, double side, double backward) {
  const DemandedCells* const cells = DemandedCells::behind(keys);
  if (cells != nullptr && key.tag == NUMBER && cells->reads.is_final() &&
      eval::CellLine::is_one(cells->area) && cells->context.cells.is_calculated(cells->area)) {
    if (const auto x = cells->reads.memory().nearest_number(cells->context, {cells->area},
                                                            key.number, side < 0)) {
      return find_indexed(env, tagged(*x, NUMBER), keys, KEYS_IN_VECTOR, KEY_AS_WRITTEN, backward);
    }
  }
  return find_nearest(env, key, keys, side, backward);
}

#define find_equal find_indexed
#define find_nearest find_nearest_indexed
#include "lookup/lookups.cl"
#include "statistics/conditional.cl"
#undef find_equal
#undef find_nearest
#undef cell

FN Result extended_position(Env env, Value key, Range keys, double match_mode, double search_mode) {
  const Result found = find_extended(env, key, keys, match_mode, search_mode);
  return found.error != OK ? found : found_position(found.number);
}

}  // namespace on_demand
}  // namespace filldown::kernel

namespace filldown::eval {
namespace {

using functions::BodyLoop;
using functions::Conditional;

// Makes a row call the twin of its body.
void use_twin(Function& row) {
  using namespace kernel::on_demand;
  row.parts = {};
  switch (row.id) {
    case BodyId::vertical_lookup: return BodyLoop<vertical_lookup>::describe(row);
    case BodyId::horizontal_lookup: return BodyLoop<horizontal_lookup>::describe(row);
    case BodyId::vector_lookup: return BodyLoop<vector_lookup>::describe(row);
    case BodyId::match_position: return BodyLoop<match_position>::describe(row);
    case BodyId::found_position: return BodyLoop<extended_position>::describe(row);
    case BodyId::count_if: return BodyLoop<count_if>::describe(row);
    case BodyId::count_ifs: return BodyLoop<count_ifs>::describe(row);
    case BodyId::sum_if: return BodyLoop<sum_if>::describe(row);
    case BodyId::sum_ifs: return BodyLoop<sum_ifs>::describe(row);
    case BodyId::average_if: return BodyLoop<average_if>::describe(row);
    case BodyId::average_ifs: return BodyLoop<average_ifs>::describe(row);
    case BodyId::min_ifs: return BodyLoop<min_ifs>::describe(row);
    case BodyId::max_ifs: return BodyLoop<max_ifs>::describe(row);
    default: throw std::logic_error(std::string(row.body) + " has no twin that reads on demand");
  }
}

// The area of a range that has yet to be asked for.
const Area* unasked(const Operand& argument) {
  const functions::Areas* areas = argument.areas();
  return areas != nullptr && areas->is_single() && !areas->is_foreseen() ? &areas->first()
                                                                         : nullptr;
}

// Criteria are tested from the left, so those whose ranges are calculated go first.
void put_calculated_first(const Cells& cells, std::span<Operand> pairs) {
  for (std::size_t next = 0, i = 0; i + 1 < pairs.size(); i += 2) {
    const Area* const area = unasked(pairs[i]);
    if (pairs[i].is_error() || (area != nullptr && !cells.is_calculated(*area))) continue;
    std::rotate(&pairs[next], &pairs[i], &pairs[i] + 2);
    next += 2;
  }
}

}  // namespace

bool has_moving_range(const syntax::Ast& ast, NodeId call) {
  const auto moves = [](Coordinate a, Coordinate b) {
    return a != b && (a.relative || b.relative);
  };
  return std::ranges::any_of(ast.children(ast[call]), [&](NodeId id) {
    if (ast[id].kind != syntax::NodeKind::reference) return false;
    const Reference& cells = ast.references[ast[id].index];
    return moves(cells.top, cells.bottom) || moves(cells.left, cells.right);
  });
}

std::optional<Operand> call_reading_partly(const Site& site, const Function& function,
                                           std::span<Operand> arguments) {
  CellState& state = site.walker.state();
  const functions::Context& context = state.context();
  const Function& receiver = context.registry.receiver(function);
  const auto* const conditional = receiver.method_as<Conditional>();
  const bool searches = receiver.method_as<functions::Search>() != nullptr;
  if (conditional == nullptr && !searches) return std::nullopt;
  if (context.needed) return Error::getting_data;

  PartialReads& reads = *state.partial_reads();
  if (conditional != nullptr && reads.is_final()) {
    const bool moves = has_moving_range(site.walker.ast(), site.node);
    if (auto total = indexed_aggregate(context, reads, function, arguments, moves)) return *total;
  }
  const auto is_plain = [&](const Operand& argument) {
    const Area* const area = unasked(argument);
    return area == nullptr || ((!searches || geometry::cell_count(*area) <= most_scanned_cells) &&
                               context.cells.is_calculated(*area));
  };
  if (std::ranges::all_of(arguments, is_plain)) return std::nullopt;

  if (conditional != nullptr && function.repeated > 0) {
    const bool has_values = conditional->values == Conditional::ValuesAt::first;
    put_calculated_first(context.cells, arguments.subspan(has_values ? 1 : 0));
  }
  std::deque<kernel::DemandedCells> grids;
  for (Operand& argument : arguments) {
    const Area* const area = unasked(argument);
    if (area == nullptr || geometry::cell_count(*area) == 1) continue;
    const Area used = reads.memory().used_part(context.cells, *area);
    grids.push_back({{nullptr, nullptr, -1}, context, reads, *area});
    argument =
        Array({{&grids.back()}, 0, 0, area->rows, area->columns, used.rows, used.columns}, nullptr);
  }
  Function twin = function;
  use_twin(twin);
  return call_with_body(state, twin, arguments, site.node);
}

}  // namespace filldown::eval
