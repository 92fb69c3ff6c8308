#include <mlx/ops.h>
#include <mlx/scheduler.h>
#include <mlx/transforms.h>

#include <future>

#include "element_oracle.h"

namespace mx = mlx::core;

template <class T>
void record_array(const char* name, const char* dtype, const mx::array& array) {
  const mx::array flat = mx::flatten(array);
  int next = 0;
  record(name, dtype, Indices(array.shape().begin(), array.shape().end()), [&](const Indices&) {
    const T value = mx::take(flat, next++).item<T>();
    if constexpr (std::is_same_v<T, mx::complex64_t>) {
      return std::complex<float>(value);
    } else {
      return static_cast<double>(value);
    }
  });
}

int main() {
  mx::array x = mx::reshape(mx::arange(24.0, mx::float32), {2, 3, 4});
  mx::array transposed = mx::transpose(x);
  mx::array sliced = mx::slice(x, {1, 2, 0}, {2, 0, 4}, {1, -1, 2});
  mx::array broadcast = mx::broadcast_to(mx::array({1, -2}), {3, 2});
  mx::array half = mx::astype(x, mx::float16);
  mx::array brain = mx::astype(x, mx::bfloat16);
  mx::array mask = x > 20;
  mx::array complex = mx::array({mx::complex64_t(1, 2), mx::complex64_t(3, -4)});
  mx::array scalar(7, mx::uint8);
  mx::array empty = mx::zeros({0, 3});
  mx::array deep = mx::reshape(x, {1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 2, 2});
  mx::eval(x, transposed, sliced, broadcast, half, brain, mask, empty, deep);
  record_array<float>("x", "float32", x);
  record_array<float>("transposed", "float32", transposed);
  record_array<float>("sliced", "float32", sliced);
  record_array<int>("broadcast", "int32", broadcast);
  record_array<mx::float16_t>("half", "float16", half);
  record_array<mx::bfloat16_t>("brain", "bfloat16", brain);
  record_array<bool>("mask", "bool", mask);
  record_array<mx::complex64_t>("complex", "complex64", complex);
  record_array<uint8_t>("scalar", "uint8", scalar);
  record_array<float>("empty", "float32", empty);
  record_array<float>("deep", "float32", deep);

  mx::array lazy = x + 1;
  mx::array source = x;
  mx::array moved = std::move(source);
  mx::array finished = mx::array({1, 2}) * 2;
  mx::async_eval(finished);
  const mx::Stream stream = mx::default_stream(mx::Device::cpu);
  mx::synchronize(stream);
  // The stream is held up, so that the next array is scheduled and not computed.
  std::promise<void> gate;
  mx::scheduler::enqueue(stream, [&] { gate.get_future().wait(); });
  mx::array pending = mx::array({1, 2}) * 3;
  mx::async_eval(pending);
  gate.set_value();  // break: main
  mx::synchronize(stream);
}
