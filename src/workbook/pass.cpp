#include "workbook/pass.hpp"

#include <utility>

#include "workbook/dirty.hpp"

namespace filldown::workbook {

Pass::Pass(const Request& lent_request, Contents& lent_contents, const Schedule& lent_schedule,
           CellSet dirty, Report& lent_report)
    : LentCells(lent_contents),
      request(lent_request),
      contents(lent_contents),
      schedule(lent_schedule),
      report(lent_report),
      pending(std::move(dirty)),
      done_(report.cpu_cells + report.opencl_cells + report.reference_cells),
      total_(done_) {
  if (!request.progress) return;
  for (const Node& node : schedule.layout.nodes) {
    for_each_span(pending, node, [&](const Area& span) { total_ += cell_count(span); });
  }
}

void Pass::count(const Area& span, Backend backend) {
  (backend == Backend::opencl      ? report.opencl_cells
   : backend == Backend::reference ? report.reference_cells
                                   : report.cpu_cells) += cell_count(span);
  if (!request.progress) return;
  constexpr std::uint64_t steps = 1000;
  const std::uint64_t step = done_ * steps / total_;
  done_ += cell_count(span);
  if (done_ * steps / total_ != step) request.progress(done_, total_);
}

void Pass::list(const Area& span, Outcome outcome, double milliseconds) {
  report.groups.push_back({span, contents.catalog.formula_text(first_cell(span)).value_or(""),
                           std::move(outcome), milliseconds});
}

void Pass::warn(const Area& span, std::string reason) {
  report.warnings.push_back(
      {span, contents.catalog.formula_text(first_cell(span)).value_or(""), std::move(reason)});
}

}  // namespace filldown::workbook
