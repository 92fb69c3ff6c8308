// Tensors whose rows are watched and whose elements are edited in a pane.

#include <ATen/ATen.h>
#include <ATen/core/ivalue.h>

#include <vector>

using at::Tensor;

struct Layer {
  Tensor weight;
};

struct Derived : Layer {};

Tensor counting(at::ScalarType dtype) { return at::arange(4).reshape({2, 2}).to(dtype); }

int main() {
  Tensor x = at::tensor({0.5F, -1.25F, 3.F, 4.1F, 5.F, 6.123456F}).reshape({2, 3});
  Tensor* pointer = &x;
  Tensor line = at::arange(100000.F);
  Tensor weight = at::tensor({1.F, 2.F}).requires_grad_();
  (weight * weight).sum().backward();
  Layer layer{x.t()};
  Derived derived{{x}};
  std::vector<Tensor> batch{weight, x};
  std::vector<Tensor> many(300, weight);
  many[299] = x;
  at::TensorList tensors = batch;
  at::TensorList long_list = many;
  c10::IValue value = x;
  c10::IValue number = 3;

  Tensor float64 = counting(at::kDouble);
  Tensor float16 = counting(at::kHalf);
  Tensor bfloat16 = counting(at::kBFloat16);
  Tensor int64 = counting(at::kLong);
  Tensor int8 = counting(at::kChar);
  Tensor uint8 = counting(at::kByte);
  Tensor boolean = counting(at::kBool);
  Tensor complex = counting(at::kComplexFloat);
  Tensor negated = at::imag(complex.conj());
#if __has_include(<c10/util/Float8_e4m3fn.h>)
  Tensor float8 = counting(at::kFloat8_e4m3fn);
#endif

  const int increment = 1;
  x = x + increment;  // break: main
  return 0;
}
