// At -O2, Clang computes the first two elements of the sum in one register, and then the third.

#include <Eigen/Core>

using Eigen::Vector3d;

[[gnu::noinline]] void sum_of(const Vector3d& first, const Vector3d& second, Vector3d& product) {
  const Vector3d sum = first + second;
  asm volatile("nop" : : : "memory");  // Both registers are in use here.
  product = sum.cwiseProduct(first);
}

int main(int argument_count, char** /*arguments*/) {
  const double one = argument_count;
  Vector3d product;
  sum_of({one, one + 1, one + 2}, {one + 3, one + 4, one + 5}, product);
  return product.sum() > 0 ? 0 : 1;
}
