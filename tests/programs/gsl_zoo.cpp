#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

#include "element_oracle.h"

#define RECORD_VECTOR(vector, pointer, suffix, dtype) \
  record(#vector, dtype, {long((pointer)->size)},     \
         [&](const Indices& i) { return gsl_vector##suffix##_get(pointer, i[0]); })
#define RECORD_MATRIX(matrix, pointer, suffix, dtype)                      \
  record(#matrix, dtype, {long((pointer)->size1), long((pointer)->size2)}, \
         [&](const Indices& i) { return gsl_matrix##suffix##_get(pointer, i[0], i[1]); })

std::complex<double> widened(const gsl_complex& z) { return {GSL_REAL(z), GSL_IMAG(z)}; }
std::complex<double> widened(const gsl_complex_float& z) { return {GSL_REAL(z), GSL_IMAG(z)}; }

int main() {
  gsl_matrix* m = gsl_matrix_alloc(3, 4);
  gsl_matrix_complex* z = gsl_matrix_complex_alloc(3, 4);
  gsl_matrix_uchar* bytes = gsl_matrix_uchar_alloc(3, 4);
  for (int i = 0; i < 12; ++i) {
    gsl_matrix_set(m, i / 4, i % 4, i * 0.5);
    gsl_matrix_complex_set(z, i / 4, i % 4, {{i * 1.0, i + 0.5}});
    gsl_matrix_uchar_set(bytes, i / 4, i % 4, 200 + i);
  }
  gsl_matrix_view block = gsl_matrix_submatrix(m, 1, 1, 2, 2);
  gsl_vector_view column = gsl_matrix_column(m, 2);
  gsl_vector_const_view diagonal = gsl_matrix_const_diagonal(m);
  gsl_vector_complex_view complex_column = gsl_matrix_complex_column(z, 1);
  gsl_matrix_complex_const_view complex_block = gsl_matrix_complex_const_submatrix(z, 1, 2, 2, 2);
  gsl_vector_view imaginary = gsl_vector_complex_imag(&complex_column.vector);
  float floats[] = {1, 2, 3, 4, 5, 6};
  gsl_vector_float_view odd = gsl_vector_float_view_array_with_stride(floats, 2, 3);
  gsl_vector_complex_float_view pairs = gsl_vector_complex_float_view_array(floats, 3);
  gsl_vector_long* longs = gsl_vector_long_calloc(2);
  gsl_vector_long_set(longs, 1, -7);
  gsl_vector* freed = gsl_vector_calloc(30);
  gsl_vector_view dangling = gsl_vector_subvector(freed, 4, 2);

  RECORD_MATRIX(m, m, , "float64");
  RECORD_MATRIX(z, z, _complex, "complex128");
  RECORD_MATRIX(bytes, bytes, _uchar, "uint8");
  RECORD_MATRIX(block, &block.matrix, , "float64");
  RECORD_MATRIX(block.matrix, &block.matrix, , "float64");
  RECORD_MATRIX(complex_block, &complex_block.matrix, _complex, "complex128");
  RECORD_VECTOR(column, &column.vector, , "float64");
  RECORD_VECTOR(diagonal, &diagonal.vector, , "float64");
  RECORD_VECTOR(complex_column, &complex_column.vector, _complex, "complex128");
  RECORD_VECTOR(imaginary, &imaginary.vector, , "float64");
  RECORD_VECTOR(odd, &odd.vector, _float, "float32");
  RECORD_VECTOR(pairs, &pairs.vector, _complex_float, "complex64");
  RECORD_VECTOR(longs, longs, _long, "int64");
  gsl_vector_free(freed);
  return dangling.vector.size != 2;  // break: main
}
