// Long arrays as expressions. An operator over a long range calculates nothing: it notes what it
// would do. Whoever needs the values then asks for just the rows that matter to it.
#pragma once

#include <variant>

#include "base/version_digest.hpp"
#include "eval/call.hpp"
#include "functions/general.hpp"

namespace filldown::eval {

// Fewer cells are read sooner than anything about them could be looked up.
inline constexpr int least_long_cells = 128;

// All the cells behind one are calculated. It lives no longer than the cell that made it.
struct Series : functions::Deferred {
  // Its values are in `whole`.
  struct Given {};
  struct Progression {
    double start;
    double step;
  };
  // A function of each row. Its operands are values, single rows, or series of the same height.
  struct Mapped {
    const Function* function;
    SmallVector<Operand, 3> operands;
  };
  struct Sifted {
    Operand source;
    functions::Sieve sieve;
  };

  std::variant<Given, Area, Progression, Mapped, Sifted> source;
  // Row i has the *place* `origin + i`. Series of one line have the same values at the same places,
  // so ranges that grow or slide share what is known of it.
  Version line;
  int origin = 0;
  // The size of its tree.
  int nodes = 1;
  mutable std::optional<Array> whole;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&source);
  }
  int rows() const { return extent.rows; }
  // All rows from this one on are alike.
  int used_rows() const { return extent.used_rows; }
};

// Rows in ascending order: `count` from `first`, unless they are listed.
struct Rows {
  int first = 0;
  int count = 0;
  const int* list = nullptr;

  static Rows of(std::span<const int> rows) {
    return {0, static_cast<int>(rows.size()), rows.data()};
  }
  int operator[](int i) const { return list != nullptr ? list[i] : first + i; }
};

// Each is null if the operand is something else.
inline const Series* series_in(const Operand& operand) {
  return static_cast<const Series*>(operand.deferred());
}
inline const Series* tall_in(const Operand& operand) {
  const Series* const series = series_in(operand);
  return series != nullptr && series->rows() > 1 ? series : nullptr;
}

// Null unless it is one area, and calculated.
const Area* readable_area(const CellState& state, const Operand& operand);
// A series, or a reference to one area of many cells.
bool is_long(const Operand& operand);
// A series for an operand that is long and calculated. Any other stays as it is.
Operand as_series(CellState& state, const Operand& operand);
// A series for an array that is all that goes by this name.
Operand named(const Array& array, Version name);
// Adds all that tells an operand from others. False if that would take as long as reading it, or
// if its cells are not calculated.
bool identify(CellState& state, const Operand& operand, VersionDigest& digest);

// As in `Arguments`.
Operand progression(CellState& state, int rows, int columns, double start, double step);
std::optional<Operand> sifted(CellState& state, const Operand& source,
                              const functions::Sieve& sieve);
// A function that works element by element, if its arguments make a series.
std::optional<Operand> mapped(const Site& site, const Function& function,
                              std::span<const Operand> arguments);

Array rows_of(const Site& site, const Series& series, Rows rows);
// A part that another cell has calculated is remembered.
const Array& whole(const Site& site, const Series& series);
inline void realise(const Site& site, Operand& operand) {
  if (const Series* const series = series_in(operand)) operand = Array(whole(site, *series));
}

// What it would take to keep a value beyond the life of the cell's scratch.
std::size_t scratch_bytes(const functions::Context& context, Value x);
// The value or array that goes by a name, if it is remembered.
std::optional<Operand> recall(CellState& state, Version name);
// Keeps a value, or an array that was also calculated on an earlier occasion.
void remember(CellState& state, Version name, Operand& result);

}  // namespace filldown::eval
