#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings.hpp"
#include "filldown/geometry.hpp"
#include "filldown/simulation.hpp"
#include "slices.hpp"

namespace filldown::python {
namespace {

using Released = nb::call_guard<nb::gil_scoped_release>;

Workbook open_workbook(const nb::bytes& bytes, const nb::bytes& path) {
  const std::string_view contents(bytes.c_str(), bytes.size());
  const std::string name = path.c_str();
  const nb::gil_scoped_release released;
  return take(Workbook::open_bytes(contents, name));
}

/// Row by row.
Cell cell_of(const Area& area, std::int64_t index) {
  return {area.sheet, area.row + static_cast<std::int32_t>(index / area.columns),
          area.column + static_cast<std::int32_t>(index % area.columns)};
}

nb::object read_cell(const Workbook& book, Cell cell) {
  using Kind = CellFormat::Kind;
  const CellValue value = book.value(cell);
  const Kind kind = book.format(cell).kind();
  if (const auto* number = std::get_if<double>(&value);
      number != nullptr && (kind == Kind::date || kind == Kind::date_and_time)) {
    if (const auto moment = moment_of(*number, book.dialect().epoch)) {
      return date_to_python(*moment, kind != Kind::date || *moment % microseconds_a_day != 0);
    }
  }
  return to_python(value);
}

nb::list read_cells(const Workbook& book, const Target& target) {
  nb::list values;
  for (std::int64_t i = 0; i < geometry::cell_count(target.area); ++i) {
    values.append(read_cell(book, cell_of(target.area, i)));
  }
  return values;
}

void enter(Workbook& book, const Target& target, const std::string& typed, bool spills) {
  const auto failure = book.enter(target, typed, spills);
  if (!failure) return;
  const bool has_place = typed.starts_with('=') && failure->position > 0;
  throw Refusal{*failure, has_place ? std::optional(typed) : std::nullopt};
}

/// One value for all cells, or one for each.
void assign(Workbook& book, const Target& target, const nb::list& objects) {
  std::vector<CellValue> values;
  for (const nb::handle object : objects)
    values.push_back(from_python(object, book.dialect().epoch));
  // Clearing them first makes every check that typing would.
  check(book.enter(target, ""));
  for (std::int64_t i = 0; i < geometry::cell_count(target.area); ++i) {
    check(book.set_value(cell_of(target.area, i), values.at(values.size() == 1 ? 0 : i)));
  }
}

/// The warnings.
std::vector<std::string> recalculate(Workbook& book, const Setting& setting, nb::handle progress) {
  Pulse pulse(progress);
  const nb::gil_scoped_release released;
  Report report = book.recalculate(*setting.engine, setting.recalculation, std::ref(pulse));
  for (const Cycle& cycle : report.cycles) {
    if (cycle.iterated) continue;
    report.warnings.push_back({.reason = "the circular reference at " +
                                         book.address(cycle.areas[0]) +
                                         " was not calculated; open it with iterate=True"});
  }
  return describe(book, report.warnings);
}

}  // namespace

std::vector<std::string> describe(const Workbook& book, std::span<const Warning> warnings) {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string> lines;
  for (const auto& [area, formula, reason, result] :
       warnings.first(std::min(warnings.size(), most_shown))) {
    const char* const holds = result == Warning::Result::saved_value ? " keeps its saved value: "
                              : result == Warning::Result::error
                                  ? " is an error, as is all that reads it: "
                                  : " holds the value of its last step: ";
    lines.push_back(geometry::is_empty(area) ? reason : book.address(area) + holds + reason);
  }
  if (warnings.size() > most_shown) {
    lines.push_back("and " + std::to_string(warnings.size() - most_shown) + " more");
  }
  return lines;
}

void bind_workbook(nb::module_& module) {
  nb::class_<Target>(module, "Target")
      .def_ro("constant", &Target::constant)
      .def_prop_ro("area", [](const Target& target) {
        const auto [sheet, row, column, rows, columns] = target.area;
        return nb::make_tuple(sheet, row, column, rows, columns);
      });

  nb::class_<Workbook>(module, "Workbook")
      .def_static("open", open_workbook)
      .def_prop_ro("epoch", [](const Workbook& book) { return book.dialect().epoch; })
      .def("sheet_names", &Workbook::sheet_names)
      .def("find", [](const Workbook& book,
                      const std::string& address) { return take(book.find_target(address)); })
      .def("entry", &Workbook::entry)
      .def("formula",
           [](const Workbook& book, const std::string& address) {
             return book.formula(take(book.find_cell(address)));
           })
      .def("read", read_cells)
      .def("assign", assign)
      .def("enter", enter, Released())
      .def("vary", [](Workbook& book, const Target& target,
                      const std::string& text) { check(vary(book, target, text)); })
      .def("recalculate", recalculate, nb::arg(), nb::arg().none())
      .def("save", [](const Workbook& book, const nb::bytes& path) {
        const std::string name = path.c_str();
        const nb::gil_scoped_release released;
        check(book.save(name));
      });
}

}  // namespace filldown::python
