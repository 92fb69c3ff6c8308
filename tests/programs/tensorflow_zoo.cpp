#include "element_oracle.h"
#include "tensorflow/core/framework/tensor.h"

namespace tf = tensorflow;

template <class T>
tf::Tensor counted(const tf::TensorShape& shape) {
  tf::Tensor tensor(tf::DataTypeToEnum<T>::value, shape);
  for (int i = 0; i < shape.num_elements(); ++i) tensor.flat<T>()(i) = static_cast<T>(i % 100);
  return tensor;
}

template <class T>
void record_tensor(const char* name, const char* dtype, const tf::Tensor& tensor) {
  const auto sizes = tensor.shape().dim_sizes();
  long next = 0;
  record(name, dtype, Indices(sizes.begin(), sizes.end()),
         [&](const Indices&) { return tensor.unaligned_flat<T>()(next++); });
}

int main() {
  tf::Tensor x = counted<float>({4, 3});
  tf::Tensor rows = x.Slice(1, 3);
  tf::Tensor bytes = counted<uint8_t>({5}).Slice(1, 4);
  tf::Tensor half = counted<Eigen::half>({2, 2});
  tf::Tensor brain = counted<tf::bfloat16>({3});
  tf::Tensor complex = counted<tf::complex128>({2});
  tf::Tensor mask = counted<bool>({2});
  tf::Tensor scalar(int64_t{-7});
  // These have the 32-bit form of a shape, and the two forms that are kept apart.
  tf::Tensor wide = counted<int16_t>({1, 70000});
  tf::Tensor wide_and_empty = counted<int32_t>({70000, 0, 1, 2});
  tf::Tensor deep = counted<double>({1, 2, 1, 1, 3, 1, 2});
  tf::Tensor blank;
  tf::Tensor text(tf::DT_STRING, {2});
  tf::Tensor source = x;
  tf::Tensor moved = std::move(source);
  const tf::Tensor* pointer = &x;

  record_tensor<float>("x", "float32", x);
  record_tensor<float>("pointer", "float32", *pointer);
  record_tensor<float>("rows", "float32", rows);
  record_tensor<uint8_t>("bytes", "uint8", bytes);
  record_tensor<Eigen::half>("half", "float16", half);
  record_tensor<tf::bfloat16>("brain", "bfloat16", brain);
  record_tensor<tf::complex128>("complex", "complex128", complex);
  record_tensor<bool>("mask", "bool", mask);
  record_tensor<int64_t>("scalar", "int64", scalar);
  record_tensor<int16_t>("wide", "int16", wide);
  record_tensor<int32_t>("wide_and_empty", "int32", wide_and_empty);
  record_tensor<double>("deep", "float64", deep);
  record_tensor<float>("blank", "float32", blank);
  return 0;  // break: main
}
