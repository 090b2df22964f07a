// CONVERT, between the units of measurement that Excel and LibreOffice know.
#include <cmath>
#include <optional>
#include <span>

#include "functions/host_loop.hpp"

namespace filldown::functions {
namespace {

enum class Quantity : std::uint8_t {
  mass,
  distance,
  duration,
  pressure,
  force,
  energy,
  power,
  magnetism,
  temperature,
  volume,
  area,
  information,
  speed,
};

struct Unit {
  Quantity quantity;
  // Separated by spaces.
  std::string_view names;
  // In grams, or else in SI units.
  double size;
  // The power to which a prefix is raised; 0 if the unit takes none.
  int prefix_power = 0;
  // What it reads at absolute zero.
  double origin = 0;
};

constexpr double inch = 0.0254;
constexpr double foot = 0.3048;
constexpr double yard = 0.9144;
constexpr double mile = 1609.344;
constexpr double nautical_mile = 1852;
constexpr double light_year = 9'460'730'472'580'800;
constexpr double point = inch / 72;
constexpr double survey_foot = 1200.0 / 3937;
constexpr double pound = 453.59237;
constexpr double gravity = 9.80665;
constexpr double pound_force = pound / 1000 * gravity;
constexpr double horsepower = 550 * foot * pound_force;
constexpr double gallon = 231 * inch * inch * inch;
constexpr double uk_gallon = 0.00454609;

constexpr double square(double x) { return x * x; }
constexpr double cube(double x) { return x * x * x; }

using enum Quantity;

constexpr Unit units[] = {
    {mass, "g", 1, 1},
    {mass, "sg", 1000 * pound_force / foot},
    {mass, "lbm", pound},
    {mass, "u", 1.660538782e-24, 1},
    {mass, "ozm", pound / 16},
    {mass, "grain", pound / 7000},
    {mass, "pweight", pound / 7000 * 24},
    {mass, "cwt shweight", 100 * pound},
    {mass, "uk_cwt lcwt hweight", 112 * pound},
    {mass, "stone", 14 * pound},
    {mass, "ton", 2000 * pound},
    {mass, "uk_ton LTON brton", 2240 * pound},
    {distance, "m", 1, 1},
    {distance, "mi", mile},
    {distance, "Nmi", nautical_mile},
    {distance, "in", inch},
    {distance, "ft", foot},
    {distance, "yd", yard},
    {distance, "ang", 1e-10, 1},
    {distance, "ell", 45 * inch},
    {distance, "ly", light_year, 1},
    {distance, "parsec pc", 3.08567758128155e16, 1},
    {distance, "Picapt Pica picapt", point},
    {distance, "pica", inch / 6},
    {distance, "survey_mi", 5280 * survey_foot},
    {duration, "yr", 365.25 * 86400},
    {duration, "day d", 86400},
    {duration, "hr", 3600},
    {duration, "mn min", 60},
    {duration, "sec s", 1, 1},
    {pressure, "Pa p", 1, 1},
    {pressure, "atm at", 101325, 1},
    {pressure, "mmHg", 133.322, 1},
    {pressure, "psi", pound_force / square(inch)},
    {pressure, "Torr", 101325.0 / 760},
    {force, "N", 1, 1},
    {force, "dyn dy", 1e-5, 1},
    {force, "lbf", pound_force},
    {force, "pond", gravity / 1000, 1},
    {energy, "J", 1, 1},
    {energy, "e", 1e-7, 1},
    {energy, "c", 4.184, 1},
    {energy, "cal", 4.1868, 1},
    {energy, "eV ev", 1.602176487e-19, 1},
    {energy, "HPh hh", 3600 * horsepower},
    {energy, "Wh wh", 3600, 1},
    {energy, "flb", foot* pound_force},
    {energy, "BTU btu", 1055.05585262},
    {power, "HP h", horsepower},
    {power, "PS", 75 * gravity},
    {power, "W w", 1, 1},
    {magnetism, "T", 1, 1},
    {magnetism, "ga", 1e-4, 1},
    {temperature, "C cel", 1, 0, -273.15},
    {temperature, "F fah", 5.0 / 9, 0, -459.67},
    {temperature, "K kel", 1, 1},
    {temperature, "Rank", 5.0 / 9},
    {temperature, "Reau", 1.25, 0, -218.52},
    {volume, "tsp", gallon / 768},
    {volume, "tspm", 5e-6},
    {volume, "tbs", gallon / 256},
    {volume, "oz", gallon / 128},
    {volume, "cup", gallon / 16},
    {volume, "pt us_pt", gallon / 8},
    {volume, "uk_pt", uk_gallon / 8, 1},
    {volume, "qt", gallon / 4},
    {volume, "uk_qt", uk_gallon / 4},
    {volume, "gal", gallon},
    {volume, "uk_gal", uk_gallon},
    {volume, "l L lt", 1e-3, 1},
    {volume, "ang3 ang^3", 1e-30, 3},
    {volume, "barrel", 42 * gallon},
    {volume, "bushel", 2150.42 * cube(inch)},
    {volume, "ft3 ft^3", cube(foot)},
    {volume, "in3 in^3", cube(inch)},
    {volume, "ly3 ly^3", cube(light_year)},
    {volume, "m3 m^3", 1, 3},
    {volume, "mi3 mi^3", cube(mile)},
    {volume, "yd3 yd^3", cube(yard)},
    {volume, "Nmi3 Nmi^3", cube(nautical_mile)},
    {volume, "Picapt3 Picapt^3 Pica3 Pica^3", cube(point)},
    {volume, "GRT regton", 100 * cube(foot)},
    {volume, "MTON", 40 * cube(foot)},
    {area, "uk_acre", 43560 * square(foot)},
    {area, "us_acre", 43560 * square(survey_foot)},
    {area, "ang2 ang^2", 1e-20, 2},
    {area, "ar", 100, 1},
    {area, "ft2 ft^2", square(foot)},
    {area, "ha", 10000},
    {area, "in2 in^2", square(inch)},
    {area, "ly2 ly^2", square(light_year)},
    {area, "m2 m^2", 1, 2},
    {area, "Morgen", 2500},
    {area, "mi2 mi^2", square(mile)},
    {area, "Nmi2 Nmi^2", square(nautical_mile)},
    {area, "Picapt2 Picapt^2 Pica2 Pica^2", square(point)},
    {area, "yd2 yd^2", square(yard)},
    {information, "bit", 1, 1},
    {information, "byte", 8, 1},
    {speed, "admkn", 6080 * foot / 3600},
    {speed, "kn", nautical_mile / 3600},
    {speed, "m/h m/hr", 1.0 / 3600, 1},
    {speed, "m/s m/sec", 1, 1},
    {speed, "mph", mile / 3600, 1},
};

// LibreOffice has a few more units, and older or rounded sizes for some. It also has the foot-pound
// and the measurement ton wrong many times over, which is not followed here.
constexpr Unit open_formula_units[] = {
    {mass, "sg", 1 / 6.85220500053478e-5},
    {mass, "lbm", 1 / 2.20462291469134e-3},
    {mass, "u", 1 / 6.022137e23, 1},
    {mass, "ozm", 1 / 3.52739718003627e-2},
    {mass, "grain", 1 / 15.43236},
    {mass, "pweight", 1 / 0.7054792},
    {mass, "shweight", 1 / 2.204623e-5},
    {mass, "hweight", 1 / 1.968413e-5},
    {mass, "stone", 1 / 1.57473e-4},
    {mass, "ton", 1 / 1.102311e-6},
    {mass, "brton", 1 / 9.842065e-7},
    {distance, "ell", 1 / 0.8748906},
    {distance, "ly lightyear", 9.460528e15, 1},
    {distance, "parsec pc", 1 / 3.240779e-17, 1},
    {pressure, "atm at", 1 / 9.86923299998193e-6, 1},
    {pressure, "mmHg", 1 / 7.50061707998627e-3, 1},
    {pressure, "psi", 1 / 1.450377e-4},
    {pressure, "Torr", 1 / 7.500638e-3},
    {force, "lbf", 1 / 0.224808923655339},
    {force, "pond", 1 / 101.9716, 1},
    {energy, "c", 1 / 0.239006249473467, 1},
    {energy, "cal", 1 / 0.238846190642017, 1},
    {energy, "eV ev", 1 / 6.241457e18, 1},
    {energy, "HPh hh", 3600 / 1.341022e-3},
    {energy, "BTU btu", 1 / 9.47815067349015e-4},
    {power, "HP h", 1 / 1.341022e-3},
    {power, "PS", 1 / 1.359622e-3},
    {volume, "bushel", 1 / 28.37759},
    {volume, "GRT regton", 1 / 0.3531467},
    {volume, "ly3 ly^3", cube(9.460528e15)},
    {volume, "picapt3", cube(point)},
    {volume, "pica3", cube(inch / 6)},
    {volume, "Schooner", 425e-6},
    {volume, "Middy", 285e-6},
    {volume, "Glass", 200e-6},
    {area, "acre", 1 / 2.471053815e-4},
    {area, "ly2 ly^2", square(9.460528e15)},
    {area, "picapt2", square(point)},
    {area, "pica2", square(inch / 6)},
};

struct Prefix {
  std::string_view name;
  double factor;
};

// Those that end in "i" are for information alone.
constexpr Prefix prefixes[] = {
    {"Y", 1e24},    {"Z", 1e21},    {"E", 1e18},    {"P", 1e15},    {"T", 1e12},    {"G", 1e9},
    {"M", 1e6},     {"k", 1e3},     {"h", 1e2},     {"da", 1e1},    {"e", 1e1},     {"d", 1e-1},
    {"c", 1e-2},    {"m", 1e-3},    {"u", 1e-6},    {"n", 1e-9},    {"p", 1e-12},   {"f", 1e-15},
    {"a", 1e-18},   {"z", 1e-21},   {"y", 1e-24},   {"Yi", 0x1p80}, {"Zi", 0x1p70}, {"Ei", 0x1p60},
    {"Pi", 0x1p50}, {"Ti", 0x1p40}, {"Gi", 0x1p30}, {"Mi", 0x1p20}, {"ki", 0x1p10}};

const Unit* unit_among(std::span<const Unit> table, std::string_view name) {
  for (const Unit& unit : table) {
    for (std::string_view rest = unit.names; !rest.empty();) {
      const std::string_view known = rest.substr(0, rest.find(' '));
      if (known == name) return &unit;
      rest.remove_prefix(std::min(rest.size(), known.size() + 1));
    }
  }
  return nullptr;
}

const Unit* plain_unit(kernel::Env env, std::string_view name) {
  const Unit* own = kernel::is_open_formula(env) ? unit_among(open_formula_units, name) : nullptr;
  return own != nullptr ? own : unit_among(units, name);
}

std::optional<Unit> find_unit(kernel::Env env, std::string_view name) {
  if (const Unit* unit = plain_unit(env, name)) return *unit;
  for (const Prefix& prefix : prefixes) {
    const Unit* unit =
        name.starts_with(prefix.name) ? plain_unit(env, name.substr(prefix.name.size())) : nullptr;
    if (unit == nullptr || unit->prefix_power == 0) continue;
    if (prefix.name.ends_with('i') && unit->quantity != information) continue;
    Unit scaled = *unit;
    for (int i = 0; i < unit->prefix_power; ++i) scaled.size *= prefix.factor;
    return scaled;
  }
  return std::nullopt;
}

kernel::Result convert_unit(kernel::Env env, double x, std::string_view from_name,
                            std::string_view to_name) {
  const std::optional<Unit> from = find_unit(env, from_name);
  const std::optional<Unit> to = find_unit(env, to_name);
  if (!from || !to || from->quantity != to->quantity) return kernel::error(kernel::NA);
  if (from->size == to->size && from->origin == to->origin) return kernel::number(x);
  return kernel::number((x - from->origin) * from->size / to->size + to->origin);
}

constexpr Function rows[] = {
    scalar<convert_unit>("CONVERT", {strict_number("number"), text("from_unit"), text("to_unit")},
                         "A measurement in another unit"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
