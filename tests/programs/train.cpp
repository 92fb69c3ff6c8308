// The program of docs/finding-a-nan.md and docs/post-mortem.md. Its two bugs are deliberate.
#include <ATen/ATen.h>

#include <cstdlib>
#include <vector>

struct Model {
  at::Tensor weight = at::zeros({2}).requires_grad_();
};

int main() {
  const at::Tensor x = at::tensor({-1.F, 0.5F, -0.5F, -1.F, 1.F, 0.5F, 8.F, -1.F}).reshape({4, 2});
  const at::Tensor y = at::tensor({0.F, 0.F, 1.F, 1.F});
  Model model;
  std::vector<at::Tensor> peaks;
  for (int step = 0; step < 100; ++step) {
    const at::Tensor logits = x.mv(model.weight);
    const at::Tensor p = logits.sigmoid();
    const at::Tensor losses = -(y * p.log() + (1 - y) * (1 - p).log());
    losses.mean().backward();  // break: backward
    model.weight.detach().sub_(model.weight.grad());
    model.weight.mutable_grad().zero_();
    peaks.push_back(at::full({512, 512}, p.max().item()).select(0, 0));
    if (model.weight.isnan().any().item<bool>()) std::abort();
  }
}
