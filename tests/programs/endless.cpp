// A loop whose tensors have other values, shapes and addresses at each turn.

#include <ATen/core/Tensor.h>
#include <ATen/ops/full.h>

#include <Eigen/Core>

int main() {
  at::Tensor tensor;
  for (int turn = 0;; ++turn) {
    tensor = at::full({2 + (turn % 3), 4}, static_cast<float>(turn));
    // Never freed, so that no address comes twice.
    const Eigen::MatrixXf& matrix = *new Eigen::MatrixXf(Eigen::MatrixXf::Constant(3, 2, turn));
    asm volatile("" : : "r"(&matrix));  // break: turn
  }
}
