#include <ATen/ATen.h>

#include <cmath>

struct Layer {
  at::Tensor weight, bias;
};

int main() {
  const at::Tensor x = at::tensor({0.5F, -1.25F, 3.F, 4.1F, NAN, 6.F}).reshape({2, 3});
  const at::Tensor image = at::linspace(0, 1, 150528).reshape({3, 224, 224});
  const Layer layer{at::eye(3).to(at::kBFloat16), at::zeros({3}).requires_grad_()};
  const at::Tensor samples = at::arange(1e6);
  return 0;  // break: main
}
