// Products and decompositions of matrices in memory. They are done by Eigen, in float64.
#pragma once

#include <span>

#include "formatter/array/kernels/conversion.h"

namespace tensorpeek {

/// Its elements are in row-major order.
template <class T>
struct MatrixView {
  const T* data;
  int64_t rows, columns;
};

using RealMatrix = MatrixView<double>;
using ComplexMatrix = MatrixView<Complex>;

/// Writes `a.rows` by `b.columns` elements.
void multiply(RealMatrix a, RealMatrix b, double* out);
void multiply(ComplexMatrix a, ComplexMatrix b, Complex* out);

// The rest take a matrix that is not empty and has only finite elements. All but `singular_values`
// take a square one.

double determinant(RealMatrix a);
Complex determinant(ComplexMatrix a);

Result<void> invert(RealMatrix a, double* out);
Result<void> invert(ComplexMatrix a, Complex* out);

/// They are sorted by their real parts, and then by their imaginary parts.
Result<std::vector<Complex>> eigenvalues(RealMatrix a);
Result<std::vector<Complex>> eigenvalues(ComplexMatrix a);

/// They are in rising order. As in NumPy, only the lower triangle is read.
Result<std::vector<double>> hermitian_eigenvalues(RealMatrix a);
Result<std::vector<double>> hermitian_eigenvalues(ComplexMatrix a);

/// They are in falling order.
Result<std::vector<double>> singular_values(RealMatrix a);
Result<std::vector<double>> singular_values(ComplexMatrix a);

}  // namespace tensorpeek
