// Calculating data tables. A case is a scenario, which gives one cell, row or column of a table.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "workbook/dependents.hpp"
#include "workbook/pass.hpp"
#include "workbook/snapshot.hpp"

namespace filldown::workbook {

/// Puts tables in waves, so that each comes after those that it reads, unless they read it too.
std::vector<std::vector<DataTable>> in_waves(std::vector<DataTable> tables, Dependents& dependents);

/// Stores the table's results in the pass's contents, of which `start` is a snapshot, and adds them
/// to the report. If it cannot be calculated, its cells get their saved values, and this says why.
/// To its cases the tables of its `wave`, itself among them, are constants.
std::optional<Diagnostic> calculate_table(const DataTable& table, std::span<const DataTable> wave,
                                          const Pass& pass, Snapshot start, Report& report);

/// Whether the formulas or the headers of any of the tables lie in these areas.
bool any_reads(std::span<const DataTable> tables, std::span<const Area> areas);

/// All their cells.
std::vector<Value> values_of(std::span<const DataTable> tables, const Grid& grid);

}  // namespace filldown::workbook
