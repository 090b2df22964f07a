#include "functions/matrix.hpp"

namespace filldown::functions {

Matrix Matrix::identity(int size) {
  Matrix matrix(size, size);
  for (int i = 0; i < size; ++i) matrix(i, i) = 1;
  return matrix;
}

Matrix Matrix::of_argument(Arguments& args, int index) {
  const Array cells = args.array(index);
  if (cells.size() > args.limits().array_cells) args.fail(Error::value);
  if (args.failure()) return {1, 1};
  const bool takes_booleans = args.context().dialect().open_formula;
  Matrix matrix(cells.rows(), cells.columns());
  for (int row = 0; row < cells.rows(); ++row) {
    for (int column = 0; column < cells.columns(); ++column) {
      const Value value = cells.at(row, column);
      if (value.tag != Tag::number && !(value.tag == Tag::boolean && takes_booleans)) {
        args.fail(value.tag == Tag::error ? value.error() : Error::value);
        return {1, 1};
      }
      matrix(row, column) = value.number;
    }
  }
  return matrix;
}

Matrix Matrix::transposed() const {
  Matrix matrix(columns_, rows_);
  for (int row = 0; row < rows_; ++row) {
    for (int column = 0; column < columns_; ++column) matrix(column, row) = (*this)(row, column);
  }
  return matrix;
}

Matrix Matrix::reshaped(int rows, int columns) const {
  Matrix matrix = *this;
  matrix.rows_ = rows;
  matrix.columns_ = columns;
  return matrix;
}

Operand Matrix::to_array(const Arguments& args) const {
  return args.make_array(rows_, columns_,
                         [&](int row, int column) { return (*this)(row, column); });
}

}  // namespace filldown::functions
