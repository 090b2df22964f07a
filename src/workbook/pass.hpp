// One sweep over the dirty cells of a workbook.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "filldown/engine.hpp"
#include "filldown/workbook.hpp"
#include "workbook/cell_set.hpp"
#include "workbook/contents.hpp"
#include "workbook/schedule.hpp"

namespace filldown::workbook {

/// What the caller of a recalculation lends to it.
struct Request {
  Engine& engine;
  const Recalculation& recalculation;
  const Progress& progress;
  std::int32_t threads = 0;
};

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The state that the two ways of calculating share: by waves of groups, and cell by cell.
class Pass final : public LentCells {
 public:
  Pass(const Request& lent_request, Contents& lent_contents, const Schedule& lent_schedule,
       CellSet dirty, Report& lent_report);

  bool is_calculated(const Area& area) const override {
    return !pending.overlaps(area) && !waiting.overlaps(area);
  }

  /// Adds calculated cells to the report's totals and to the progress.
  void count(const Area& span, Backend backend);
  /// Adds an entry to the report's groups.
  void list(const Area& span, Outcome outcome, double milliseconds);
  void warn(const Area& span, std::string reason);

  const Request& request;
  Contents& contents;
  const Schedule& schedule;
  Report& report;
  /// Dirty cells that nothing has started on.
  CellSet pending;
  /// Dirty cells that wait for others to be calculated cell by cell.
  CellSet waiting;

 private:
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace filldown::workbook
