#include <executorch/extension/tensor/tensor.h>
#include <executorch/runtime/core/evalue.h>
#include <executorch/runtime/core/exec_aten/util/tensor_util.h>
#include <executorch/runtime/platform/runtime.h>

#include <numeric>

#include "element_oracle.h"

using namespace executorch::aten;
using namespace executorch::extension;
using executorch::runtime::EValue;

template <class T>
void record_tensor(const char* name, const char* dtype, const Tensor& tensor) {
  record(name, dtype, Indices(tensor.sizes().begin(), tensor.sizes().end()), [&](const Indices& i) {
    const long offset = std::inner_product(i.begin(), i.end(), tensor.strides().begin(), 0L);
    return static_cast<double>(tensor.const_data_ptr<T>()[offset]);
  });
}

int main() {
  executorch::runtime::runtime_init();
  float data[24];
  std::iota(data, data + 24, 0.5F);
  TensorPtr owner = make_tensor_ptr({2, 3}, std::vector<int64_t>{1, -2, 3, 4, 5, 6});
  TensorPtr half = full({3}, 1.5, ScalarType::Half);
  TensorPtr brain = full({1, 2}, -2.5, ScalarType::BFloat16);
  TensorPtr scalar = make_tensor_ptr(2.25);
  TensorPtr channels_last = make_tensor_ptr({1, 2, 3, 4}, data, {0, 2, 3, 1}, {});
  TensorPtr resized = from_blob(data, {4, 6});
  if (resize_tensor_ptr(resized, {2, 5}) != executorch::runtime::Error::Ok) return 1;
  Tensor tensor = *channels_last;
  std::vector<EValue> values{EValue(*owner), EValue(int64_t{3})};

  SizesType sizes[] = {2, 3};
  DimOrderType order[] = {1, 0};
  TensorImpl bare(ScalarType::Float, 2, sizes, data);
  TensorImpl ordered(ScalarType::Float, 2, sizes, data, order);
  TensorImpl unplanned(ScalarType::Float, 2, sizes);
  Tensor null(nullptr);

  record_tensor<int64_t>("owner", "int64", *owner);
  record_tensor<int64_t>("values[0]", "int64", values[0].toTensor());
  record_tensor<Half>("half", "float16", *half);
  record_tensor<BFloat16>("brain", "bfloat16", *brain);
  record_tensor<double>("scalar", "float64", *scalar);
  record_tensor<float>("resized", "float32", *resized);
  record_tensor<float>("tensor", "float32", tensor);
  return 0;  // break: main
}
