// What is found through ggml's code: the names of operators, and the codebooks of the IQ types.

#include <ggml.h>

#include <random>
#include <string>
#include <vector>

#include "element_oracle.h"

int main() {
  ggml_context* context = ggml_init({1 << 20, nullptr, false});
  std::mt19937 generator(0);
  std::vector<ggml_tensor*> stored;
  for (const auto type : {GGML_TYPE_IQ1_S, GGML_TYPE_IQ1_M, GGML_TYPE_IQ2_XXS, GGML_TYPE_IQ2_XS,
                          GGML_TYPE_IQ2_S, GGML_TYPE_IQ3_XXS, GGML_TYPE_IQ3_S, GGML_TYPE_Q4_K}) {
    constexpr long count = 512;
    ggml_tensor* tensor = ggml_new_tensor_1d(context, type, count);
    for (size_t i = 0; i < ggml_nbytes(tensor); ++i)
      static_cast<uint8_t*>(tensor->data)[i] = generator();
    std::vector<float> values(count);
    ggml_get_type_traits(type)->to_float(tensor->data, values.data(), count);
    const std::string name = "stored[" + std::to_string(stored.size()) + "]";
    record(name.c_str(), ggml_type_name(type), {count},
           [&](const Indices& i) { return values[i[0]]; });
    stored.push_back(tensor);
  }
  ggml_tensor* x = ggml_new_tensor_2d(context, GGML_TYPE_F32, 4, 4);
  ggml_tensor* product = ggml_mul_mat(context, x, x);
  ggml_tensor* gate = ggml_silu(context, product);
  ggml_tensor* gated = ggml_swiglu(context, gate);
  return 0;  // break: main
}
