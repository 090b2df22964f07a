#include "eval/partial_memory.hpp"

#include <bit>
#include <cmath>

namespace filldown::eval {
namespace {

using namespace geometry;

// Equal values have equal codes. Others seldom do. Those of numbers are in their order.
std::uint64_t code_of(kernel::Env env, Value value) {
  if (value.tag == Tag::text) return ~static_cast<std::uint64_t>(text_class(env, value.number));
  const auto bits = std::bit_cast<std::uint64_t>(value.number + 0.0);
  return value.number < 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

}  // namespace

PartialReads::PartialReads() : memory_(std::make_unique<Memory>()) {}
PartialReads::~PartialReads() = default;

Area PartialReads::Memory::used_part(const Cells& cells, const Area& area) {
  Area used = area;
  used.columns = std::clamp(cells.used_columns(area.sheet) - area.column, 0, area.columns);
  if (area.rows <= most_scanned_cells) return used;
  int end = 0;
  for (int column = area.column; column < end_column(used); ++column) {
    int& own = column_ends_[{area.sheet, column}];
    own = end_of_column(cells, {area.sheet, own, column});
    end = std::max(end, own);
  }
  used.rows = std::clamp(end - area.row, 0, area.rows);
  return used;
}

auto PartialReads::Memory::keys_of(const functions::Context& context, const CellLine& line)
    -> std::tuple<const Keys&, int, int> {
  const kernel::Env env = context.env();
  const Area& area = line.area;
  const Area used = used_part(context.cells, area);
  const int start = line.is_across() ? area.column : area.row;
  const int end = start + (is_empty(used) ? 0 : line.is_across() ? used.columns : used.rows);
  Keys& keys = keys_[{area.sheet, line.is_across() ? ~area.row : area.column, env.dialect,
                      static_cast<int>(context.dialect().text_as_number)}];

  const auto wanted = boost::icl::interval<int>::right_open(start, end);
  if (!boost::icl::contains(keys.covered, wanted)) {
    for (const auto& missing : boost::icl::interval_set<int>(wanted) - keys.covered) {
      for (int at = boost::icl::first(missing); at <= boost::icl::last(missing); ++at) {
        const Value cell = read_cell(context.cells, line[at - start]);
        if (cell.tag == Tag::blank) continue;
        keys.by_code.emplace(code_of(env, cell), at);
        // A criterion that is a number also takes text that reads as it.
        const double read = cell.tag == Tag::text ? text_number(env, cell.number) : NAN;
        if (!std::isnan(read)) keys.by_code.emplace(code_of(env, Value::of_number(read)), at);
      }
    }
    keys.covered += wanted;
  }
  return {keys, start, end};
}

std::optional<double> PartialReads::Memory::nearest_number(const functions::Context& context,
                                                           const CellLine& line, double x,
                                                           bool below) {
  const auto [keys, start, end] = keys_of(context, line);
  const std::uint64_t code = code_of(context.env(), Value::of_number(x));
  auto next = keys.by_code.lower_bound({code, below ? end : start});
  while (next != (below ? keys.by_code.begin() : keys.by_code.end())) {
    const int at = (below ? --next : next++)->second;
    if (at < start || at >= end) continue;
    const Value cell = read_cell(context.cells, line[at - start]);
    if (cell.tag == Tag::number || (cell.tag == Tag::boolean && context.dialect().open_formula))
      return cell.number;
  }
  return std::nullopt;
}

void PartialReads::Memory::for_each_candidate(const functions::Context& context,
                                              const CellLine& line, Value value, bool backward,
                                              const std::function<bool(int)>& visit) {
  const auto [keys, start, end] = keys_of(context, line);
  const std::uint64_t code = code_of(context.env(), value);
  auto first = keys.by_code.lower_bound({code, start});
  auto last = keys.by_code.lower_bound({code, end});
  while (first != last && visit((backward ? --last : first++)->second - start)) {
  }
}

}  // namespace filldown::eval
