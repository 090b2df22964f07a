// The vocabulary of registry rows. A file in device/ or host/ lists a family's rows:
//
//   constexpr Function rows[] = {
//       scalar<sln>("SLN", {number("cost"), number("salvage"), number("life")}, "Straight line"),
//   };
//   FILLDOWN_FAMILY(rows)
//
// Files in device/ hold bodies from kernels/, and are compiled once per instruction set. They must
// call no inline function with external linkage, which rules out the standard library.
#pragma once

#include "functions/function.hpp"
#include "functions/loop.hpp"

// The build defines FILLDOWN_FAMILY_SYMBOL and FILLDOWN_ON_DEVICE for each file.
#define FILLDOWN_FAMILY(table)                \
  extern const Family FILLDOWN_FAMILY_SYMBOL; \
  const Family FILLDOWN_FAMILY_SYMBOL = {table, sizeof(table) / sizeof(Function)};

namespace filldown::functions {

consteval Parameter of_kind(Kind kind, const char* name) { return {.name = name, .kind = kind}; }

consteval Parameter number(const char* name) { return of_kind(Kind::number, name); }
consteval Parameter strict_number(const char* name) { return of_kind(Kind::strict_number, name); }
consteval Parameter whole(const char* name) { return of_kind(Kind::whole, name); }
consteval Parameter strict_whole(const char* name) { return of_kind(Kind::strict_whole, name); }
consteval Parameter logical(const char* name) { return of_kind(Kind::logical, name); }
consteval Parameter text(const char* name) { return of_kind(Kind::text, name); }
consteval Parameter value(const char* name) { return of_kind(Kind::value, name); }
consteval Parameter criterion(const char* name) { return of_kind(Kind::criterion, name); }
consteval Parameter range(const char* name) { return of_kind(Kind::range, name); }
consteval Parameter array(const char* name) { return of_kind(Kind::array, name); }
consteval Parameter numbers(const char* name) { return of_kind(Kind::numbers, name); }
consteval Parameter logicals(const char* name) { return of_kind(Kind::logicals, name); }
consteval Parameter reference(const char* name) { return of_kind(Kind::reference, name); }
consteval Parameter any(const char* name) { return of_kind(Kind::any, name); }
consteval Parameter supplied(Kind kind) { return of_kind(kind, ""); }

namespace {

template <auto Body>
consteval std::string_view name_of() {
  // "... [with auto Body = filldown::kernel::sln; ...]" or "... [Body = &filldown::kernel::sln]"
  std::string_view text = __PRETTY_FUNCTION__;
  text.remove_prefix(text.find("Body = ") + 7);
  text = text.substr(0, text.find_first_of(";]"));
  return text.substr(text.find_last_of(":&") + 1);
}

consteval BodyId id_of(std::string_view body) {
  for (std::size_t id = 1; id < std::size(body_names); ++id) {
    if (body_names[id] == body) return static_cast<BodyId>(id);
  }
  return BodyId::none;
}

constexpr Function described(Function f, const char* name,
                             std::initializer_list<Parameter> parameters, const char* summary) {
  f.name = name;
  f.summary = summary;
  for (const Parameter& parameter : parameters) {
    f.parameters.at(f.parameter_count++) = parameter;
    f.is_volatile |= parameter.kind == Kind::stream || parameter.kind == Kind::clock;
    if (is_strict(parameter.kind)) f.several_cells = SeveralCells::refused;
  }
  return f;
}

// A body that only the engine calls, and finds by its BodyId.
template <auto Body>
constexpr Function helper() {
  Function f;
  f.body = name_of<Body>();
  f.id = id_of(name_of<Body>());
  f.on_device = FILLDOWN_ON_DEVICE;
  BodyLoop<Body>::describe(f);
  return f;
}

// A function whose body gives one value.
template <auto Body>
constexpr Function scalar(const char* name, std::initializer_list<Parameter> parameters,
                          const char* summary) {
  return described(helper<Body>(), name, parameters, summary);
}

// The same, for a long body on numbers that has no branch: see `LoopOf::run_interleaved`.
template <auto Body>
constexpr Function lengthy(const char* name, std::initializer_list<Parameter> parameters,
                           const char* summary) {
  Function f = scalar<Body>(name, parameters, summary);
  f.loop = BodyLoop<Body>::run_interleaved;
  return f;
}

// A function that only the general evaluator runs.
template <General Body>
constexpr Function general(const char* name, std::initializer_list<Parameter> parameters,
                           const char* summary) {
  Function f;
  f.body = name_of<Body>();
  f.id = id_of(name_of<Body>());
  f.general = Body;
  return described(f, name, parameters, summary);
}

}  // namespace
}  // namespace filldown::functions
