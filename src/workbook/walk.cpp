#include "workbook/walk.hpp"

#include <algorithm>
#include <utility>

#include "workbook/iterate.hpp"
#include "workbook/store.hpp"

namespace filldown::workbook {
namespace {

/// Cells as vertical runs, by sheet, column and row.
std::vector<Area> join_vertically(std::vector<Area> cells) {
  std::ranges::sort(cells, {}, [](const Area& a) { return std::tie(a.sheet, a.column, a.row); });
  std::vector<Area> runs;
  for (const Area& cell : cells) {
    if (!runs.empty() &&
        first_cell(cell) == Cell{runs.back().sheet, end_row(runs.back()), runs.back().column}) {
      ++runs.back().rows;
    } else {
      runs.push_back(cell);
    }
  }
  return runs;
}

}  // namespace

void Walker::calculate(const Area& area) {
  while (const std::optional<Cell> cell = pass_.pending.first_in(area)) {
    enter(*cell);
    while (!path_.empty()) advance();
  }
}

void Walker::enter(Cell cell) {
  pass_.pending.erase(area_of(cell));
  const Node* node = pass_.schedule.layout.find(cell);
  if (!node) return;
  const Visit visit{node, node->fills_more() ? node->area : area_of(cell)};
  pass_.pending.erase(visit.filled());
  pass_.waiting.insert(visit.filled());
  path_.push_back({waiting_.size(), to_read_.size()});
  positions_[first_cell(visit.cell)] = waiting_.size();
  waiting_.push_back(visit);
  for_each_read(*node->formula, visit.cell,
                [&](const Reference&, const Area& area) { to_read_.push_back(area); });
}

void Walker::advance() {
  const auto lower = [](Step& step, std::size_t low) {
    step.low = std::min(step.low.value_or(low), low);
  };
  if (to_read_.size() > path_.back().first_to_read) {
    const Area area = to_read_.back();
    if (const std::optional<Cell> cell = pass_.pending.first_in(area)) return enter(*cell);
    if (const std::optional<std::size_t> low = first_waiting_in(area)) lower(path_.back(), *low);
    return to_read_.pop_back();
  }

  const Step step = path_.back();
  if (!step.low) {
    if (const std::optional<Area> needed = evaluate(waiting_.back())) {
      return to_read_.push_back(*needed);
    }
    release_from(step.position);
  } else if (*step.low >= step.position) {
    resolve_cycle(step.position);
  } else {
    lower(path_[path_.size() - 2], *step.low);
  }
  path_.pop_back();
}

std::optional<std::size_t> Walker::first_waiting_in(const Area& area) const {
  if (!pass_.waiting.overlaps(area)) return {};
  // A small area is searched by its cells, and a large one from the oldest visit on: either way
  // is slow where the other is quick.
  constexpr std::int64_t max_cells_to_search = 64;
  std::size_t first = waiting_.size();
  if (cell_count(area) <= max_cells_to_search) {
    for_each_cell(area, [&](Cell cell) {
      const Node* node = pass_.schedule.layout.find(cell);
      const auto found =
          positions_.find(node && node->fills_more() ? first_cell(node->area) : cell);
      if (found != positions_.end()) first = std::min(first, found->second);
    });
    if (first < waiting_.size()) return first;
  }
  return std::ranges::find_if(waiting_, [&](const Visit& v) { return overlap(v.filled(), area); }) -
         waiting_.begin();
}

std::optional<Area> Walker::evaluate(const Visit& visit) {
  const Stopwatch stopwatch;
  double number = 0;
  Tag tag = Tag::blank;
  Results results{{&number, 1}, {&tag, 1}};
  Outcome outcome = pass_.request.engine.evaluate(visit.node->group(visit.cell), pass_, results,
                                                  pass_.request.recalculation);
  if (outcome.status == Status::done) {
    store_results(pass_.contents, visit.cell, visit.node->part, results);
    record(visit, std::move(outcome), stopwatch.milliseconds());
    return {};
  }
  if (outcome.status != Status::invalid && !pass_.is_calculated(outcome.area)) return outcome.area;
  pass_.warn(visit.cell, "the engine did not calculate it: " + outcome.message);
  return {};
}

void Walker::record(const Visit& visit, Outcome outcome, double milliseconds) {
  pass_.count(visit.cell, outcome.backend);
  const auto [entry, is_new] = entries_.try_emplace(visit.node, pass_.report.groups.size());
  if (is_new) return pass_.list(visit.cell, std::move(outcome), milliseconds);
  GroupReport& group = pass_.report.groups[entry->second];
  group.area = hull(group.area, visit.cell);
  group.milliseconds += milliseconds;
  if (first_cell(group.area) == first_cell(visit.cell)) {
    group.formula = pass_.contents.catalog.formula_text(first_cell(visit.cell)).value_or("");
  }
}

bool Walker::calculate_together(std::span<const Visit> visits) {
  // The engine may relate every group of a batch to every other, and sees no spilled cells there.
  constexpr std::size_t max_cells = 1024;
  if (visits.size() > max_cells ||
      std::ranges::any_of(visits, [](const Visit& visit) { return visit.node->fills_more(); })) {
    return false;
  }
  const Stopwatch stopwatch;
  std::vector<double> numbers(visits.size());
  std::vector<Tag> tags(visits.size());
  std::vector<Group> groups;
  std::vector<Results> results;
  for (std::size_t i = 0; i < visits.size(); ++i) {
    groups.push_back(visits[i].node->group(visits[i].cell));
    results.push_back({{&numbers[i], 1}, {&tags[i], 1}});
  }
  std::vector<Outcome> outcomes =
      pass_.request.engine.evaluate(groups, pass_, results, pass_.request.recalculation);
  if (std::ranges::count(outcomes, Status::done, &Outcome::status) < std::ssize(outcomes)) {
    return false;
  }
  const double share = stopwatch.milliseconds() / static_cast<double>(visits.size());
  for (std::size_t i = 0; i < visits.size(); ++i) {
    store_results(pass_.contents, visits[i].cell, visits[i].node->part, results[i]);
    record(visits[i], std::move(outcomes[i]), share);
  }
  return true;
}

void Walker::resolve_cycle(std::size_t position) {
  const std::vector<Visit> visits(waiting_.begin() + static_cast<std::ptrdiff_t>(position),
                                  waiting_.end());
  release_from(position);
  if (calculate_together(visits)) return;
  std::vector<Area> cells;
  for (const Visit& visit : visits) cells.push_back(visit.cell);

  const bool iterated = pass_.contents.iteration.enabled;
  if (iterated) {
    const Stopwatch stopwatch;
    std::vector<Outcome> outcomes = iterate(pass_, cells);
    const double share = stopwatch.milliseconds() / static_cast<double>(visits.size());
    for (std::size_t i = 0; i < visits.size(); ++i) {
      if (outcomes[i].status == Status::done) {
        record(visits[i], std::move(outcomes[i]), share);
      } else {
        pass_.warn(cells[i], "it reads itself in a way that cannot be iterated");
      }
    }
  }
  pass_.report.cycles.push_back({join_vertically(std::move(cells)), iterated});
}

void Walker::release_from(std::size_t position) {
  for (; waiting_.size() > position; waiting_.pop_back()) {
    pass_.waiting.erase(waiting_.back().filled());
    positions_.erase(first_cell(waiting_.back().cell));
  }
}

}  // namespace filldown::workbook
