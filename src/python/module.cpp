#include <nanobind/stl/shared_ptr.h>

#include "bindings.hpp"
#include "column.hpp"
#include "source.hpp"

NB_MODULE(_core, module) {
  using namespace filldown;
  using namespace filldown::python;
  // What a daemon thread or a notebook still holds at exit is no leak.
  nb::set_leak_warnings(false);
  module.attr("__version__") = FILLDOWN_VERSION;

  nb::enum_<Backend>(module, "Backend")
      .value("auto", Backend::automatic)
      .value("cpu", Backend::cpu)
      .value("opencl", Backend::opencl);

  nb::class_<Engine>(module, "Engine").def("__init__", [](Engine* self, std::int32_t threads) {
    new (self) Engine({.threads = threads});
  });

  nb::class_<Setting>(module, "Setting")
      .def("__init__", [](Setting* self, std::shared_ptr<Engine> engine, Backend backend,
                          double now, bool iterate, std::uint64_t seed, std::uint64_t number) {
        new (self) Setting{std::move(engine),
                           {backend, seed, number, now, iterate ? Cycles::iterate : Cycles::keep}};
      });

  bind_values(module);
  bind_columns(module);
  bind_arrow_export(module);
  bind_sources(module);
  bind_evaluate(module);
  bind_workbook(module);
  bind_models(module);
}
