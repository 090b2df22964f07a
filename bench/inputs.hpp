// Seeded input columns.
#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "bench/book.hpp"

namespace filldown::bench {

/// SplitMix64. Unlike the standard distributions, it gives the same data with every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  double real(double low, double high);
  /// Both ends are included.
  int whole(int low, int high);
  bool chance(double probability) { return real(0, 1) < probability; }
  /// `count` different numbers below `limit`, in random order.
  std::vector<int> distinct(int count, int limit);

 private:
  std::uint64_t state_;
};

/// Columns A to Z.
using ColumnSet = std::bitset<26>;

/// One sheet's inputs. Row 1 is for seeds, and data starts in row 2.
class Inputs {
 public:
  /// Makes the value of one row, counted from the first row of data.
  using Generator = std::function<Value(Random&, int row)>;

  /// Columns outside `wanted` are not generated. `spare_rows` lets the last windows be full.
  Inputs(Book& book, std::int32_t sheet, int rows, int spare_rows, ColumnSet wanted,
         std::uint64_t seed)
      : book_(book),
        sheet_(sheet),
        rows_(rows),
        spare_rows_(spare_rows),
        wanted_(wanted),
        seed_(seed) {}

  int rows() const { return rows_; }
  /// The stream that a column's generator gets. Each column has its own.
  Random random(char column) const;
  Value text(std::string_view text) { return book_.intern(text); }

  void fill(char column, int rows, const Generator& generator);
  void fill(char column, const Generator& generator) {
    fill(column, rows_ + spare_rows_, generator);
  }
  void reals(char column, double low, double high);
  void wholes(char column, int low, int high);
  /// Sets row 1, where a recurrence starts.
  void start(char column, double value);

 private:
  Book& book_;
  std::int32_t sheet_;
  int rows_;
  int spare_rows_;
  ColumnSet wanted_;
  std::uint64_t seed_;
};

}  // namespace filldown::bench
