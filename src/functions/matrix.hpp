// Dense linear algebra for the matrix and regression functions.
#pragma once

#include <cstdint>
#include <vector>

#include "functions/general.hpp"

namespace filldown::functions {

// A function that would need more multiplications than this gives #NUM!.
inline constexpr double max_matrix_work = 1e10;

class Matrix {
 public:
  Matrix(int rows, int columns)
      : rows_(rows), columns_(columns), cells_(static_cast<std::size_t>(rows) * columns) {}

  static Matrix identity(int size);
  // An argument that must hold nothing but numbers. If it fails, the matrix is one zero.
  static Matrix of_argument(Arguments& args, int index);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  double& operator()(int row, int column) { return cells_[offset(row, column)]; }
  double operator()(int row, int column) const { return cells_[offset(row, column)]; }

  Matrix transposed() const;
  // The same cells, row by row, in another shape.
  Matrix reshaped(int rows, int columns) const;
  Operand to_array(const Arguments& args) const;

 private:
  std::size_t offset(int row, int column) const {
    return static_cast<std::size_t>(row) * columns_ + column;
  }

  int rows_;
  int columns_;
  std::vector<double> cells_;
};

}  // namespace filldown::functions
