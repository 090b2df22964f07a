// Models of typed cells, run on rows of values.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "filldown/model.hpp"
#include "filldown/workbook.hpp"

namespace filldown::model_test {

using Row = std::vector<CellValue>;
/// Addresses of cells or ranges, each with what is typed there; `@` marks a spill.
using Entries = std::vector<std::pair<std::string, std::string>>;

/// Of one sheet.
Workbook book_of(const Entries& entries);

struct Ran {
  std::vector<Row> rows;
  RunOutcome outcome;
};

Ran run(const CompiledModel& model, const std::vector<Row>& scenarios, RunOptions options = {});

/// The outputs of one scenario, by the rule that defines them. `book` is as it was compiled.
Row set_recalculate_and_read(Engine& engine, Workbook book, const CompiledModel& model,
                             const Row& scenario, Recalculation recalculation);

}  // namespace filldown::model_test
