// The calls behind the package. `filldown/_core.pyi` declares them for Python.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "filldown/workbook.hpp"
#include "values.hpp"

namespace filldown::python {

/// An engine, and how it is to calculate. A plain value.
struct Setting {
  std::shared_ptr<Engine> engine;
  Recalculation recalculation;
};

/// A sentence for each of the first few.
std::vector<std::string> describe(const Workbook& book, std::span<const Warning> warnings);

void bind_evaluate(nb::module_& module);
void bind_workbook(nb::module_& module);
void bind_models(nb::module_& module);

}  // namespace filldown::python
