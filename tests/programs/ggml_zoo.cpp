// A ggml tensor of every type, and views. The oracle is ggml's own `to_float`.

#include <ggml.h>

#include <cmath>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "element_oracle.h"

namespace {

double element(const ggml_tensor* tensor, const Indices& index) {
  const long block = ggml_blck_size(tensor->type);
  const char* at = static_cast<const char*>(tensor->data) + (index.back() / block * tensor->nb[0]);
  for (size_t axis = 1; axis < index.size(); ++axis) at += index.rbegin()[axis] * tensor->nb[axis];
  if (tensor->type == GGML_TYPE_F32) return *reinterpret_cast<const float*>(at);
  std::vector<float> values(block);
  ggml_get_type_traits(tensor->type)->to_float(at, values.data(), block);
  return values[index.back() % block];
}

void tell(const std::string& name, const char* dtype, const ggml_tensor* tensor) {
  Indices shape;
  for (int axis = ggml_n_dims(tensor); axis-- > 0;) shape.push_back(tensor->ne[axis]);
  record(name.c_str(), dtype, shape, [&](const Indices& index) { return element(tensor, index); });
}

}  // namespace

int main() {
  ggml_context* context = ggml_init({1 << 24, nullptr, false});
  std::mt19937 random(0);
  std::vector<float> numbers(3 * 512);
  for (float& number : numbers) number = std::normal_distribution<float>()(random);

  // Each type twice: as ggml quantises numbers, and as random bytes, which use every bit.
  std::vector<ggml_tensor*> decoded;
  for (const auto type : {GGML_TYPE_Q4_0, GGML_TYPE_Q4_1, GGML_TYPE_Q5_0, GGML_TYPE_Q5_1,
                          GGML_TYPE_Q8_0, GGML_TYPE_Q2_K, GGML_TYPE_Q3_K, GGML_TYPE_Q4_K,
                          GGML_TYPE_Q5_K, GGML_TYPE_Q6_K, GGML_TYPE_F16, GGML_TYPE_BF16}) {
    ggml_tensor* tensor = ggml_new_tensor_3d(context, type, 512, 3, 2);
    const size_t half = ggml_quantize_chunk(type, numbers.data(), tensor->data, 0, 3, 512, nullptr);
    for (size_t i = half; i < 2 * half; ++i) static_cast<uint8_t*>(tensor->data)[i] = random();
    const char* plain = type == GGML_TYPE_F16 ? "float16" : "bfloat16";
    tell("decoded[" + std::to_string(decoded.size()) + "]",
         ggml_is_quantized(type) ? ggml_type_name(type) : plain, tensor);
    decoded.push_back(tensor);
  }

  ggml_tensor* cube = ggml_new_tensor_3d(context, GGML_TYPE_F32, 4, 3, 2);
  for (int i = 0; i < 24; ++i) static_cast<float*>(cube->data)[i] = static_cast<float>(i);
  ggml_set_name(cube, "blk.0.cube");
  ggml_tensor* permuted = ggml_permute(context, cube, 3, 0, 1, 2);
  ggml_tensor* view = ggml_view_2d(context, cube, 2, 2, cube->nb[2], 5 * sizeof(float));
  ggml_tensor* blocks =
      ggml_view_2d(context, decoded[0], 64, 2, decoded[0]->nb[1], decoded[0]->nb[0]);
  ggml_tensor* turned = ggml_transpose(context, blocks);
  tell("cube", "float32", cube);
  tell("permuted", "float32", permuted);
  tell("view", "float32", view);
  tell("blocks", "q4_0", blocks);
  record("turned", "q4_0", {64, 2},
         [&](const Indices& i) { return element(blocks, {i[1], i[0]}); });
  record("blocks[1][60:20:-3]", "q4_0", {14},
         [&](const Indices& i) { return element(blocks, {1, 60 - (3 * i[0])}); });

  // Every type, with what ggml says of it in its name.
  std::vector<ggml_tensor*> every;
  for (int number = 0; number < GGML_TYPE_COUNT; ++number) {
    const auto type = static_cast<ggml_type>(number);
    if (ggml_blck_size(type) == 0) continue;
    every.push_back(ggml_new_tensor_2d(context, type, 256, 2));
    ggml_format_name(every.back(), "%s %zu", ggml_type_name(type), ggml_nbytes(every.back()));
  }

  ggml_tensor* undecoded = ggml_new_tensor_1d(context, GGML_TYPE_Q8_1, 32);
  ggml_tensor* ambiguous =
      ggml_transpose(context, ggml_new_tensor_2d(context, GGML_TYPE_Q8_0, 32, 32));
  ggml_tensor* repacked = ggml_new_tensor_1d(context, GGML_TYPE_Q4_0, 32);
  repacked->extra = context;
  ggml_tensor* repacked_view = ggml_view_1d(context, repacked, 32, 0);
  ggml_tensor* unallocated =
      ggml_new_tensor_1d(ggml_init({1 << 12, nullptr, true}), GGML_TYPE_F32, 2);
  ggml_tensor* sly = ggml_set_name(ggml_view_1d(context, cube, 1, 0), "\x1b[2J\xc2\x9b\x9b\n");
  ggml_tensor garbage = *cube;
  std::memset(&garbage, 1, sizeof garbage);
  return 0;  // break: main
}
