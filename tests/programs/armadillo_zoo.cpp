#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_HDF5
#include <armadillo>
#include <numeric>

#include "element_oracle.h"

#define MATRIX(m, dtype)                              \
  record(#m, dtype, {long(m.n_rows), long(m.n_cols)}, \
         [&](const Indices& i) { return m(i[0], i[1]); })
#define VECTOR(v, dtype) \
  record(#v, dtype, {long(v.n_elem)}, [&](const Indices& i) { return v(i[0]); })
#define CUBE(c)                                                             \
  record(#c, "float32", {long(c.n_slices), long(c.n_rows), long(c.n_cols)}, \
         [&](const Indices& i) { return c(i[1], i[2], i[0]); })

int main() {
  arma::mat matrix(4, 5);
  std::iota(matrix.begin(), matrix.end(), 1.0);
  arma::Mat<int>::fixed<2, 3> fixed{{1, 2, 3}, {4, 5, 6}};
  arma::mat empty;
  arma::vec column{1, 2, 3};
  arma::frowvec row{4, 5};
  arma::cx_vec complex{std::complex<double>(1, -2), std::complex<double>(3, 4)};
  arma::fcube cube(2, 3, 4);
  std::iota(cube.begin(), cube.end(), 1.0F);
  MATRIX(matrix, "float64"), MATRIX(fixed, "int32"), MATRIX(empty, "float64"), CUBE(cube);
  VECTOR(column, "float64"), VECTOR(row, "float32"), VECTOR(complex, "complex128");

  auto part = matrix.submat(1, 2, 3, 3);
  auto columns = matrix.cols(1, 2);
  auto one_column = matrix.col(3);
  auto one_row = matrix.row(2);
  auto diagonal = matrix.diag(1);
  auto part_of_cube = cube.subcube(1, 1, 1, 1, 2, 3);
  MATRIX(part, "float64"), MATRIX(columns, "float64"), CUBE(part_of_cube);
  VECTOR(one_column, "float64"), VECTOR(one_row, "float64"), VECTOR(diagonal, "float64");

  auto sum = matrix + matrix;
  arma::mat shrunk = matrix;
  auto stale = shrunk.cols(3, 4);
  shrunk.set_size(2, 2);
  return 0;  // break: main
}
