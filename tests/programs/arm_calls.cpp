// This is linked into another program without debug information, and runs as that one exits. Each
// tensor counts from 0 to its own length.

#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>

#include <thread>

using at::Tensor;

[[gnu::noipa]] int64_t rank_of(const Tensor& tensor) { return tensor.dim(); }

// The array does not fit in the last register, so it and all that follows go on the stack.
[[gnu::noipa]] int64_t crowded(long a, double real, const Tensor& first, long b, long c, long d,
                               long e, const Tensor& last, at::ArrayRef<Tensor> several,
                               const Tensor& stacked) {
  return rank_of(first) + rank_of(last) + rank_of(several[0]) + rank_of(stacked) + a + b + c + d +
         e + static_cast<int64_t>(real);
}

struct Block {
  [[gnu::noipa]] Tensor forward(const Tensor& input, const Tensor& mask) const {
    return rank_of(mask) > rank_of(weight) ? input : weight;
  }

  Tensor weight;
};

void make_calls() {
  Tensor of_thread;
  std::thread([&] { of_thread = at::arange(77); }).join();
  const Tensor one = at::arange(1);
  const Tensor two = at::arange(2);
  const Tensor three = at::arange(3);
  crowded(0, 0.5, one, 0, 0, 0, 0, two, {three, one}, three);
  Block{three}.forward(two, one);
  at::cat({two, three});
}

const int registered = std::atexit(make_calls);
