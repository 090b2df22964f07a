#include "bench/ixion/adapter.hpp"

#include <algorithm>
#include <ixion/cell.hpp>
#include <ixion/formula.hpp>
#include <ixion/formula_tokens.hpp>
#include <span>
#include <tuple>

#include "bench/ixion/tokens.hpp"
#include "bench/ixion/values.hpp"

namespace filldown::ixion_host {
namespace {

// A formula cell, or the first of an array formula, and its place in Ixion's order.
struct Dirty {
  Cell at;
  ixion::formula_cell* cell;
  std::size_t order;
};

struct Run {
  std::span<const Dirty> cells;
  Area area;
  // Empty if the run is left to Ixion.
  std::optional<Group> group = std::nullopt;
  std::vector<Area> reads = {};
  std::vector<double> numbers = {};
  std::vector<Tag> tags = {};
};

std::vector<Dirty> by_column(ixion::model_context& model,
                             const std::vector<ixion::abs_range_t>& sorted) {
  std::vector<Dirty> cells;
  cells.reserve(sorted.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const ixion::abs_address_t& at = sorted[i].first;
    ixion::formula_cell* cell = model.get_formula_cell(at);
    if (cell != nullptr) cells.push_back({{at.sheet, at.row, at.column}, cell, i});
  }
  std::ranges::sort(cells, {},
                    [](const Dirty& x) { return std::tuple(x.at.sheet, x.at.column, x.at.row); });
  return cells;
}

std::optional<Group> group_of(const Engine& engine, const ixion::model_context& model,
                              std::span<const Dirty> cells) {
  const auto& [first, cell, order] = cells.front();
  if (cell->get_group_properties().grouped) return {};
  const std::optional<Tokens> tokens = convert(cell->get_tokens()->get(), model, first.sheet);
  if (!tokens) return {};
  // As in OpenFormula, Ixion's booleans are numbers.
  const Expected<Formula> formula =
      engine.compile(*tokens, {.dialect = Dialect::open_document(), .cell = first});
  // Ixion keeps its own clock, and its order does not foresee INDIRECT.
  if (!formula || formula->is_volatile()) return {};
  return Group{*formula, first, static_cast<std::int32_t>(cells.size())};
}

std::vector<Run> find_runs(const Engine& engine, const ixion::model_context& model,
                           std::span<const Dirty> cells) {
  const auto is_break = [](const Dirty& a, const Dirty& b) {
    return b.at != Cell{a.at.sheet, a.at.row + 1, a.at.column} ||
           a.cell->get_tokens() != b.cell->get_tokens();
  };
  std::vector<Run> runs;
  while (!cells.empty()) {
    const auto last = std::ranges::adjacent_find(cells, is_break);
    const auto count = static_cast<int>(last - cells.begin() + (last != cells.end()));
    const Cell first = cells.front().at;
    Run run = {cells.first(count), {first.sheet, first.row, first.column, count, 1}};
    if (const auto array = cells.front().cell->get_group_properties(); array.grouped) {
      run.area.rows = array.size.row;
      run.area.columns = array.size.column;
    }
    run.group = group_of(engine, model, run.cells);
    if (run.group) run.reads = areas_read(*run.group);
    const auto is_absent = [&](const Area& read) {
      return std::cmp_greater_equal(read.sheet, model.get_sheet_count());
    };
    if (std::ranges::any_of(run.reads, is_absent)) run.group.reset();
    runs.push_back(std::move(run));
    cells = cells.subspan(count);
  }
  return runs;
}

bool overlap(const Area& a, const Area& b) {
  return a.sheet == b.sheet && a.row < b.row + b.rows && b.row < a.row + a.rows &&
         a.column < b.column + b.columns && b.column < a.column + a.columns;
}

// Filldown goes first, so it cannot take what reads a result of Ixion's.
void leave_dependants(std::vector<Run>& runs) {
  std::vector<Area> left;
  std::vector<Run*> taken;
  for (Run& run : runs) run.group ? taken.push_back(&run) : left.push_back(run.area);
  while (!left.empty()) {
    const auto is_read = [area = left.back()](const Area& read) { return overlap(read, area); };
    left.pop_back();
    for (Run* run : taken) {
      if (!run->group || std::ranges::none_of(run->reads, is_read)) continue;
      run->group.reset();
      left.push_back(run->area);
    }
  }
}

ixion::rc_size_t used_size(const ixion::model_context& model) {
  ixion::rc_size_t size(0, 0);
  for (ixion::sheet_t sheet = 0; std::cmp_less(sheet, model.get_sheet_count()); ++sheet) {
    const ixion::abs_range_t used = model.get_data_range(sheet);
    if (!used.valid()) continue;
    size = {std::max(size.row, used.last.row + 1), std::max(size.column, used.last.column + 1)};
  }
  return size;
}

// Dependants give #REF! unless a cell has passed `check_circular` since its `reset`. That would
// walk every cell of every range, for what Filldown has proved already, so it is shown no tokens.
void write_back(const ixion::model_context& model, const Run& run, const Results& results,
                const TextTable& texts) {
  const ixion::formula_tokens_store_ptr_t tokens = run.cells.front().cell->get_tokens();
  const ixion::formula_tokens_store_ptr_t none = ixion::formula_tokens_store::create();
  for (std::size_t i = 0; i < run.cells.size(); ++i) {
    const auto& [at, cell, order] = run.cells[i];
    cell->reset();
    cell->set_tokens(none);
    cell->check_circular(model, {at.sheet, at.row, at.column});
    cell->set_tokens(tokens);
    cell->set_result_cache(result_of(results, i, texts));
  }
}

// Drops the group of a run that does not end as `done`.
Tally calculate(Engine& engine, const ixion::model_context& model, std::vector<Run>& runs,
                const Recalculation& recalculation) {
  InternedTexts texts;
  const ixion::rc_size_t used = used_size(model);
  GatheredColumns cells(used.row, used.column, &texts);
  std::vector<Run*> taken;
  std::vector<Group> groups;
  std::vector<Results> results;
  for (Run& run : runs) {
    if (!run.group) continue;
    run.numbers.resize(run.cells.size());
    run.tags.resize(run.cells.size());
    // So that no group gathers the stale values of another.
    cells.lend(run.group->first, run.numbers, run.tags);
    taken.push_back(&run);
    groups.push_back(*run.group);
    results.push_back({run.numbers, run.tags});
  }
  for (const Group& group : groups) {
    cells.gather(group, [&](Cell cell) { return read(model, cell, texts); });
  }

  const std::vector<Outcome> outcomes = engine.evaluate(groups, cells, results, recalculation);
  Tally tally;
  for (std::size_t i = 0; i < taken.size(); ++i) {
    if (outcomes[i].status != Status::done) {
      taken[i]->group.reset();
      continue;
    }
    write_back(model, *taken[i], results[i], texts);
    (outcomes[i].backend == Backend::opencl ? tally.opencl : tally.cpu) += groups[i].count;
  }
  return tally;
}

}  // namespace

Tally calculate_sorted_cells(Engine& engine, ixion::model_context& model,
                             const std::vector<ixion::abs_range_t>& sorted,
                             const Recalculation& recalculation) {
  const std::vector<Dirty> cells = by_column(model, sorted);
  std::vector<Run> runs = find_runs(engine, model, cells);
  leave_dependants(runs);
  Tally tally = calculate(engine, model, runs, recalculation);

  std::vector<std::size_t> orders;
  for (const Run& run : runs) {
    if (run.group) continue;
    for (const Dirty& cell : run.cells) orders.push_back(cell.order);
    tally.ixion += static_cast<std::size_t>(run.area.rows) * run.area.columns;
  }
  std::ranges::sort(orders);
  std::vector<ixion::abs_range_t> rest;
  for (const std::size_t order : orders) rest.push_back(sorted[order]);
  ixion::calculate_sorted_cells(model, rest, 0);
  return tally;
}

}  // namespace filldown::ixion_host
