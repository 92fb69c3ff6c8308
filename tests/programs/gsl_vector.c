#include <gsl/gsl_vector.h>

int main(void) {
  gsl_vector* v = gsl_vector_calloc(4);
  gsl_vector_set(v, 2, 3);
  gsl_vector_view even = gsl_vector_subvector_with_stride(v, 0, 2, 2);
  return even.vector.size != 2;  // break: main
}
