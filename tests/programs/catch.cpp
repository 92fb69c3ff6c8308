// A C++ program whose operators make NaNs. With the argument `wait`, it can be attached to.
#include <sys/prctl.h>
#include <unistd.h>

#include <ATen/ATen.h>
#include <torch/csrc/autograd/generated/variable_factories.h>

#include <cstdio>
#include <string>
#include <thread>
#include <vector>

// The name of this namespace ends as that of libtorch's does.
namespace Format {
[[gnu::noinline]] at::Tensor root_of(const at::Tensor& x) {
  at::Tensor root = at::sqrt(x - 2);  // break: root
  return root + 1;
}
}  // namespace Format
using Format::root_of;

int main(int count, char** arguments) {
  const std::string mode = count > 1 ? arguments[1] : "";
  const at::Tensor x = torch::arange(6.).view({2, 3});
  if (mode == "throw") return static_cast<int>(at::matmul(x, x).dim());  // break: throw
  if (mode == "crowd") {
    std::vector<std::thread> threads;  // break: crowd
    for (int i = 0; i < 8; ++i) {
      threads.emplace_back([&] {
        for (int turn = 0; turn < 100; ++turn) at::exp(x);
      });
    }
    for (std::thread& thread : threads) thread.join();
    return static_cast<int>(at::acos(x).dim()) - 2;
  }
  if (mode == "wait") {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    std::puts("ready");
    std::fflush(stdout);
    // Each byte asks for one round, which is then answered.
    for (char byte = 0; read(0, &byte, 1) == 1; write(1, &byte, 1)) root_of(x);
    return 0;
  }
  const at::Tensor first = root_of(x);
  std::thread([&] { at::acos(x); }).join();  // break: thread
  const at::Tensor weight = torch::zeros({2}, at::requires_grad());
  (weight.sqrt() * 0).sum().backward();           // break: backward
  return static_cast<int>(root_of(x).dim()) - 2;  // break: last
}
