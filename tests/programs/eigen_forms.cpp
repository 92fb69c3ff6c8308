// Eigen's diagonal, triangular, self-adjoint and reshaped forms, and its sparse vectors.

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <Eigen/SparseCore>

#include "element_oracle.h"

using namespace Eigen;

template <class Dense>
void record_dense(const char* name, const char* dtype, const Dense& dense) {
  if constexpr (Dense::IsVectorAtCompileTime) {
    record(name, dtype, {dense.size()}, [&](const Indices& i) { return dense.coeff(i[0]); });
  } else {
    record(name, dtype, {dense.rows(), dense.cols()},
           [&](const Indices& i) { return dense.coeff(i[0], i[1]); });
  }
}

#define AS_IT_IS(form) record_dense(#form, "float64", form)
#define AS_MATRIX(form) record_dense(#form, "float64", MatrixXd(form))

template <class Derived>
double corner(const EigenBase<Derived>& generic) {
  return generic.rows();  // break: generic
}

int main() {
  MatrixXd wide(3, 4);
  for (Index i = 0; i < wide.size(); ++i) wide.data()[i] = i + 2;
  Matrix3d square = wide.leftCols(3);
  Matrix<double, 3, 4, RowMajor> by_rows = wide;

  DiagonalMatrix<double, 3> diagonal(1, 2, 3);
  DiagonalMatrix<double, Dynamic> no_diagonal;
  auto from_row = wide.row(1).asDiagonal();
  AS_MATRIX(diagonal), AS_MATRIX(no_diagonal), AS_MATRIX(from_row);

  auto lower = wide.triangularView<Lower>();
  auto strictly_upper = by_rows.triangularView<StrictlyUpper>();
  auto unit_lower = square.triangularView<UnitLower>();
  auto turned = lower.transpose();
  const LLT<MatrixXd> cholesky(
      MatrixXd(MatrixXd::Constant(2, 2, 1) + (3 * MatrixXd::Identity(2, 2))));
  auto factor = cholesky.matrixU();
  auto symmetric = square.selfadjointView<Upper>();
  Matrix2i integers = Matrix2i::Constant(7);
  auto unit_integers = integers.triangularView<UnitUpper>();
  Matrix2cd complex;
  complex << std::complex(1.0, 9.0), std::complex(2.0, 3.0), std::complex(4.0, 5.0), 6.0;
  auto hermitian = complex.selfadjointView<Lower>();
  AS_MATRIX(lower), AS_MATRIX(strictly_upper), AS_MATRIX(unit_lower), AS_MATRIX(turned);
  AS_MATRIX(factor), AS_MATRIX(symmetric);
  record_dense("unit_integers", "int32", Matrix2i(unit_integers));
  record_dense("hermitian", "complex128", Matrix2cd(hermitian));

  auto reshaped = wide.reshaped(2, 6);
  auto flat = wide.reshaped();
  auto across = wide.reshaped<RowMajor>(6, 2);
  auto of_rows = by_rows.reshaped(fix<4>, fix<3>);
  auto along_rows = by_rows.reshaped<AutoOrder>(2, AutoSize);
  auto of_block = wide.block(1, 1, 2, 3).reshaped(3, 2);
  auto flat_row = wide.reshaped(fix<1>, 12);
  auto of_row = wide.row(1).reshaped(2, 2);
  auto of_array = wide.array().reshaped(4, 3);
  Map<VectorXd, 0, InnerStride<3>> spaced(wide.data(), 4);
  auto flat_spaced = spaced.reshaped();
  auto of_spaced = spaced.reshaped(2, 2);
  AS_IT_IS(reshaped), AS_IT_IS(flat), AS_IT_IS(across), AS_IT_IS(of_rows), AS_IT_IS(along_rows);
  AS_IT_IS(of_block), AS_IT_IS(flat_row), AS_IT_IS(of_row), AS_IT_IS(of_array),
      AS_IT_IS(flat_spaced);
  MatrixXd resized = wide;
  auto stale = resized.reshaped(2, 6);
  resized.resize(2, 2);
  auto of_sum = (wide + wide).reshaped(2, 6);

  AngleAxisf rotation(0.5, Vector3f(0, 0.6, 0.8));
  record("rotation", "float32", {4},
         [&](const Indices& i) { return i[0] < 3 ? rotation.axis()[i[0]] : rotation.angle(); });

  SparseVector<double> sparse(7), all_zero(3), no_size;
  sparse.insert(5) = 2, sparse.insert(1) = -1;
  SparseVector<double, RowMajor, long> sparse_row = sparse.transpose();
  SparseMatrix<double> inserted(3, 3);
  inserted.insert(2, 0) = 3, inserted.insert(0, 1) = 1, inserted.insert(1, 1) = -2;
  SparseMatrix<double, RowMajor> compressed = inserted;
  auto sparse_lower = inserted.triangularView<Lower>();
  auto sparse_symmetric = inserted.selfadjointView<Lower>();
  AS_IT_IS(sparse), AS_IT_IS(all_zero), AS_IT_IS(no_size), AS_IT_IS(sparse_row);
  record_dense("sparse_lower", "float64", SparseMatrix<double>(sparse_lower));
  record_dense("sparse_symmetric", "float64", SparseMatrix<double>(sparse_symmetric));
  SparseMatrix<float> huge(100000, 100000);
  huge.insert(99999, 1) = 5, huge.insert(7, 7) = 1;

  huge.coeffRef(99999, 1) = 6;  // break: main
  return corner(diagonal) > 0 ? 0 : 1;
}
