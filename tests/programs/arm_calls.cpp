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

// Their names could be those of methods, so the register after the last argument is looked at too.
namespace stepped {

[[gnu::noipa]] int64_t unwrap(const Tensor& tensor) { return tensor.numel(); }

[[gnu::noipa]] int64_t unwrap_second(const Tensor& first, const Tensor& second) {
  return first.numel() + rank_of(second);
}

// No branch comes before the loop, which advances the argument's register.
[[gnu::noipa]] void loop(at::ArrayRef<Tensor> several) {
  const Tensor* next = several.data();
  const Tensor* last = &several.data()[1];
  do {
    asm volatile("" : "+r"(next));
  } while (next++ != last);
}

}  // namespace stepped

[[gnu::noipa]] void leave_in_registers(const Tensor& /*x0*/, const Tensor& /*x1*/,
                                       const Tensor& /*x2*/) {}

void make_calls() {
  Tensor of_thread;
  std::thread([&] { of_thread = at::arange(77); }).join();
  const Tensor one = at::arange(1);
  const Tensor two = at::arange(2);
  const Tensor three = at::arange(3);
  crowded(0, 0.5, one, 0, 0, 0, 0, two, {three, one}, three);
  Block{three}.forward(two, one);
  at::cat({two, three});
  leave_in_registers(three, three, three);
  stepped::unwrap(one);
  leave_in_registers(three, three, three);
  stepped::unwrap_second(one, two);
  const Tensor all[] = {one, two, three, three};
  stepped::loop({all, 2});
}

const int registered = std::atexit(make_calls);
