// A few tensors in each place that a debugger shows values: for consoles, panes and benchmarks.

#include <ATen/ATen.h>

#include <cmath>
#include <vector>

using at::Tensor;

struct Layer {
  Tensor weight;
  int id;
};

Tensor global_tensor;

Tensor twice(const Tensor& argument) {
  return argument * 2;  // break: callee
}

const Tensor& with_row(const Tensor& matrix, int row) {
  matrix.select(0, row);
  return matrix;
}

int main() {
  Tensor x = at::tensor({0.5F, -1.25F, 3.F, 4.1F, NAN, 6.F}).reshape({2, 3});
  Tensor transposed = x.t();
  Tensor sliced = at::arange(24.F).reshape({2, 3, 4}).slice(2, 1, 4, 2).select(0, 1);
  Tensor brain = x.to(at::kBFloat16).t();
#if __has_include(<c10/util/Float8_e4m3fn.h>)
  Tensor eight = at::tensor({52.F, -0.5F}).to(at::kFloat8_e4m3fn);
#endif
  Tensor conjugated = at::complex(at::arange(3.F), at::arange(3.F) + 1).conj();
  Tensor negated = at::imag(conjugated);
  Tensor line = at::arange(1000000.F);
  Tensor huge = at::ones({1}).expand({100000, 1000000});
  Tensor weight = at::tensor({1.F, 2.F}).requires_grad_();
  (weight * weight).sum().backward();
  Tensor undefined;
  const Tensor& reference = x;
  Tensor* pointer = &x;
  Layer layer{x, 7};
  std::vector<Tensor> batch{x, weight};
  global_tensor = batch[0];

  Tensor result = twice(x);  // break: main
  x.add_(1);
  weight = at::ones({4});
  for (int turn = 0; turn < 2; ++turn) {
    int before = turn;  // break: loop
    Tensor again = x;
    before += static_cast<int>(again.dim());
  }
  return 0;  // break: end
}
