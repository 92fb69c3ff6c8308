// CUDA tensors of a real libtorch, on a real GPU. The first argument picks a scene.

#include <ATen/ATen.h>
#include <ATen/DLConvertor.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/cuda/Sleep.h>
#include <c10/cuda/CUDAStream.h>

#include <cmath>
#include <cstdlib>
#include <string>

int main(int, char** argv) {
  const std::string scene = argv[1];
  const auto on_gpu = at::TensorOptions(at::kCUDA);
  at::Tensor x = at::tensor({0.5F, -1.25F, 3.F, 4.1F, NAN, 6.F}).reshape({2, 3}).cuda();
  at::Tensor brain = x.to(at::kBFloat16).t();
  at::Tensor wide = at::arange(30'000'000, on_gpu.dtype(at::kInt)).reshape({3, 10'000'000});
  at::Tensor weight = at::ones({2}, on_gpu).requires_grad_();
  (weight * 3).sum().backward();
  at::Tensor pinned = x.cpu().pin_memory();
  DLManagedTensor* exported = at::toDLPack(x);
  at::Tensor target = at::zeros({2}, on_gpu).add_(1);
  at::cuda::sleep(1);
  c10::cuda::device_synchronize();

  c10::cuda::setCurrentCUDAStream(c10::cuda::getStreamFromPool());
  at::cuda::CUDAGraph graph;
  constexpr int64_t cycles_per_second = 2'000'000'000;
  if (scene == "late") at::cuda::sleep(3 * cycles_per_second / 2);
  if (scene == "endless") at::cuda::sleep(20 * cycles_per_second);
  if (scene == "capture") graph.capture_begin();
  target.add_(41);
  bool intact = true;  // break: look
  if (scene == "capture") {
    x.neg();
    graph.capture_end();
    graph.replay();
  }
  if (scene == "root") (target - 50).sqrt().mul_(2);
  intact = target.sum().item<float>() == 84;
  std::_Exit(intact ? 0 : 1);  // break: end
}
