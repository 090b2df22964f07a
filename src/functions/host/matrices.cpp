// Products, determinants and inverses.
#include <cmath>
#include <utility>

#include "functions/matrix.hpp"
#include "functions/rows.hpp"

namespace filldown::functions {
namespace {

Operand product(Arguments& args) {
  const Matrix a = Matrix::of_argument(args, 0);
  const Matrix b = Matrix::of_argument(args, 1);
  if (a.columns() != b.rows()) return Error::value;
  const double cells = static_cast<double>(a.rows()) * b.columns();
  if (cells > args.limits().array_cells || cells * a.columns() > max_matrix_work) return Error::num;
  Matrix result(a.rows(), b.columns());
  for (int row = 0; row < a.rows(); ++row) {
    for (int k = 0; k < a.columns(); ++k) {
      for (int column = 0; column < b.columns(); ++column) {
        result(row, column) += a(row, k) * b(k, column);
      }
    }
  }
  return result.to_array(args);
}

// Gaussian elimination with partial pivoting: makes `a` upper triangular, does the same to the rows
// of `b`, and returns the determinant's sign, or 0 if `a` is singular.
int triangulate(Matrix& a, Matrix& b) {
  int sign = 1;
  for (int k = 0; k < a.rows(); ++k) {
    int pivot = k;
    for (int row = k + 1; row < a.rows(); ++row) {
      if (std::abs(a(row, k)) > std::abs(a(pivot, k))) pivot = row;
    }
    if (a(pivot, k) == 0) return 0;
    if (pivot != k) sign = -sign;
    for (Matrix* m : {&a, &b}) {
      for (int j = 0; j < m->columns(); ++j) std::swap((*m)(k, j), (*m)(pivot, j));
    }
    for (int row = k + 1; row < a.rows(); ++row) {
      const double factor = a(row, k) / a(k, k);
      for (int j = k + 1; j < a.columns(); ++j) a(row, j) -= factor * a(k, j);
      for (int j = 0; j < b.columns(); ++j) b(row, j) -= factor * b(k, j);
    }
  }
  return sign;
}

Matrix square_argument(Arguments& args) {
  Matrix a = Matrix::of_argument(args, 0);
  const double size = a.rows();
  if (a.rows() != a.columns()) args.fail(Error::value);
  if (size * size * size > max_matrix_work) args.fail(Error::num);
  return args.failure() ? Matrix(1, 1) : std::move(a);
}

Operand determinant(Arguments& args) {
  Matrix a = square_argument(args);
  Matrix nothing(a.rows(), 0);
  double result = triangulate(a, nothing);
  for (int k = 0; k < a.rows(); ++k) result *= a(k, k);
  return result;
}

Operand inverse(Arguments& args) {
  Matrix a = square_argument(args);
  const int size = a.rows();
  Matrix b = Matrix::identity(size);
  if (triangulate(a, b) == 0) return Error::num;
  for (int row = size - 1; row >= 0; --row) {
    for (int k = row + 1; k < size; ++k) {
      for (int j = 0; j < size; ++j) b(row, j) -= a(row, k) * b(k, j);
    }
    for (int j = 0; j < size; ++j) b(row, j) /= a(row, row);
  }
  return b.to_array(args);
}

Operand unit(Arguments& args) {
  const int size = args.integer(0);
  if (size < 1) return Error::value;
  return args.make_array(size, size, [](int row, int column) { return row == column ? 1 : 0; });
}

constexpr Function rows[] = {
    general<product>("MMULT", {array("left"), array("right")}, "The product of two matrices"),
    general<determinant>("MDETERM", {array("matrix")}, "The determinant of a matrix"),
    general<inverse>("MINVERSE", {array("matrix")}, "The inverse of a matrix"),
    general<unit>("MUNIT", {any("size")}, "An identity matrix"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
