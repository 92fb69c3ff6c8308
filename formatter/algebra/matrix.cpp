// Each of Eigen's decompositions takes seconds to compile. So a complex matrix is turned into a
// real one of twice the size where that gives the same answer, and singular values come from the
// symmetric solver.

#include "formatter/algebra/matrix.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <algorithm>

namespace tensorpeek {
namespace {

using Eigen::MatrixXd;

template <class T>
using RowMajorMap = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

template <class T>
Eigen::MatrixX<T> to_eigen(MatrixView<T> a) {
  return RowMajorMap<T>(const_cast<T*>(a.data), a.rows, a.columns);
}

/// Returns [[Re, -Im], [Im, Re]], which multiplies and inverts as the complex matrix does, and has
/// each of its singular values twice.
MatrixXd as_real(const Eigen::MatrixXcd& a) {
  MatrixXd both(2 * a.rows(), 2 * a.cols());
  for (int64_t j = 0; j < a.cols(); ++j) {
    for (int64_t i = 0; i < a.rows(); ++i) {
      both(i, j) = both(a.rows() + i, a.cols() + j) = a(i, j).real();
      both(a.rows() + i, j) = a(i, j).imag();
      both(i, a.cols() + j) = -a(i, j).imag();
    }
  }
  return both;
}

/// Writes the complex matrix whose real parts are above its imaginary parts in `both`.
void write_complex(const MatrixXd& both, int64_t columns, Complex* out) {
  const int64_t rows = both.rows() / 2;
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) *out++ = {both(i, j), both(rows + i, j)};
  }
}

std::vector<double> every_other(std::vector<double> values) {
  for (size_t i = 0; 2 * i < values.size(); ++i) values[i] = values[2 * i];
  values.resize(values.size() / 2);
  return values;
}

Failure no_convergence() { return fail("the decomposition does not converge for this matrix"); }

Result<MatrixXd> inverse_of(const MatrixXd& a) {
  const Eigen::PartialPivLU<MatrixXd> lu(a);
  if ((lu.matrixLU().diagonal().array() == 0).any())
    return fail("the matrix is singular: see its rank or its svdvals");
  return MatrixXd(lu.inverse());
}

Result<std::vector<double>> symmetric_eigenvalues(const MatrixXd& a) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(a, Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success) return no_convergence();
  return std::vector(solver.eigenvalues().begin(), solver.eigenvalues().end());
}

/// The eigenvalues of [[0, R^T], [R, 0]] are the singular values of R and their negatives, to the
/// accuracy that an SVD has.
Result<std::vector<double>> singular_values_of(MatrixXd a) {
  if (a.rows() < a.cols()) a = MatrixXd(a.transpose());
  const int64_t n = a.cols();
  // Scaling by a power of two is exact, and keeps the squares of the elements in range.
  const double largest = a.cwiseAbs().maxCoeff();
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  for (double& element : a.reshaped()) element = std::ldexp(element, -exponent);

  MatrixXd both = MatrixXd::Zero(2 * n, 2 * n);
  if (a.rows() == n) {
    both.bottomLeftCorner(n, n) = a;
  } else {
    both.bottomLeftCorner(n, n) =
        Eigen::HouseholderQR<MatrixXd>(a).matrixQR().topRows(n).triangularView<Eigen::Upper>();
  }
  std::vector<double> values = TRY(symmetric_eigenvalues(both));
  values.erase(values.begin(), values.begin() + n);
  for (double& value : values) value = std::ldexp(std::abs(value), exponent);
  std::ranges::sort(values, std::greater());
  return values;
}

/// The product of the pivots keeps its exponent apart, as it may leave the range on the way.
template <class T>
T determinant_of(MatrixView<T> a) {
  const Eigen::PartialPivLU<Eigen::MatrixX<T>> lu(to_eigen(a));
  T product = static_cast<double>(lu.permutationP().determinant());
  int exponent = 0;
  const auto scale = [](T value, int power) {
    if constexpr (std::is_same_v<T, Complex>) {
      return T(std::ldexp(value.real(), power), std::ldexp(value.imag(), power));
    } else {
      return std::ldexp(value, power);
    }
  };
  for (const T pivot : lu.matrixLU().diagonal()) {
    product *= pivot;
    if (product == 0.) return 0;
    if (!std::isfinite(std::abs(product))) return product;
    const int shift = std::ilogb(std::abs(product)) + 1;
    product = scale(product, -shift);
    exponent += shift;
  }
  return scale(product, exponent);
}

std::vector<Complex> sorted_by_parts(const Eigen::VectorXcd& found) {
  std::vector<Complex> values(found.begin(), found.end());
  std::ranges::sort(values, {}, [](Complex z) { return std::pair(z.real(), z.imag()); });
  return values;
}

}  // namespace

void multiply(RealMatrix a, RealMatrix b, double* out) {
  // In column-major order each of the matrices is its own transpose.
  using Map = Eigen::Map<const MatrixXd>;
  Eigen::Map<MatrixXd>(out, b.columns, a.rows).noalias() =
      Map(b.data, b.columns, b.rows) * Map(a.data, a.columns, a.rows);
}

void multiply(ComplexMatrix a, ComplexMatrix b, Complex* out) {
  const MatrixXd stacked = as_real(to_eigen(b)).leftCols(b.columns);
  write_complex(as_real(to_eigen(a)) * stacked, b.columns, out);
}

double determinant(RealMatrix a) { return determinant_of(a); }
Complex determinant(ComplexMatrix a) { return determinant_of(a); }

Result<void> invert(RealMatrix a, double* out) {
  RowMajorMap<double>(out, a.rows, a.columns) = TRY(inverse_of(to_eigen(a)));
  return {};
}

Result<void> invert(ComplexMatrix a, Complex* out) {
  write_complex(TRY(inverse_of(as_real(to_eigen(a)))), a.columns, out);
  return {};
}

Result<std::vector<Complex>> eigenvalues(RealMatrix a) {
  const Eigen::EigenSolver<MatrixXd> solver(to_eigen(a), false);
  if (solver.info() != Eigen::Success) return no_convergence();
  return sorted_by_parts(solver.eigenvalues());
}

Result<std::vector<Complex>> eigenvalues(ComplexMatrix a) {
  const Eigen::ComplexSchur<Eigen::MatrixXcd> schur(to_eigen(a), false);
  if (schur.info() != Eigen::Success) return no_convergence();
  return sorted_by_parts(schur.matrixT().diagonal());
}

Result<std::vector<double>> hermitian_eigenvalues(RealMatrix a) {
  return symmetric_eigenvalues(to_eigen(a));
}

Result<std::vector<double>> hermitian_eigenvalues(ComplexMatrix a) {
  Eigen::MatrixXcd whole = to_eigen(a);
  for (int64_t j = 0; j < a.columns; ++j) {
    whole(j, j).imag(0);
    for (int64_t i = 0; i < j; ++i) whole(i, j) = std::conj(whole(j, i));
  }
  return every_other(TRY(symmetric_eigenvalues(as_real(whole))));
}

Result<std::vector<double>> singular_values(RealMatrix a) {
  return singular_values_of(to_eigen(a));
}

Result<std::vector<double>> singular_values(ComplexMatrix a) {
  return every_other(TRY(singular_values_of(as_real(to_eigen(a)))));
}

}  // namespace tensorpeek
