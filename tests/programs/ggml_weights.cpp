// Quantised weights of random bytes, as they are stored and as ggml's CPU backend repacks them. The
// oracle is ggml's own `to_float` on the plain blocks.

#include <dlfcn.h>
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>

#include <deque>
#include <random>
#include <string>
#include <vector>

#include "element_oracle.h"

ggml_backend_buffer_type_t ggml_backend_cpu_repack_buffer_type();

namespace {

std::mt19937 generator(0);

/// Fills the tensor through its backend, and returns its values.
std::vector<float> fill(ggml_tensor* tensor) {
  std::vector<uint8_t> bytes(ggml_nbytes(tensor));
  for (uint8_t& byte : bytes) byte = generator();
  ggml_backend_tensor_set(tensor, bytes.data(), 0, bytes.size());
  std::vector<float> values(ggml_nelements(tensor));
  ggml_get_type_traits(tensor->type)->to_float(bytes.data(), values.data(), values.size());
  return values;
}

void tell(const std::string& name, const ggml_tensor* tensor, const float* values) {
  Indices shape;
  for (int axis = ggml_n_dims(tensor); axis-- > 0;) shape.push_back(tensor->ne[axis]);
  record(name.c_str(), ggml_type_name(tensor->type), shape,
         [&](const Indices&) { return *values++; });
}

ggml_tensor* allocate(ggml_backend_buffer_type_t buffer, ggml_type type, long columns, long rows,
                      long layers = 1) {
  ggml_context* context = ggml_init({1 << 12, nullptr, true});
  ggml_tensor* tensor = ggml_new_tensor_3d(context, type, columns, rows, layers);
  ggml_backend_alloc_ctx_tensors_from_buft(context, buffer);
  return tensor;
}

/// The backend chooses a layout by the processor. This makes the object that stands for any of
/// them.
void* layout(ggml_type type, int turn, int rows) {
  static std::deque<void**> objects;
  const std::string block = std::string("block_") + ggml_type_name(type);
  const std::string symbol = "_ZTVN4ggml3cpu6repack13tensor_traitsI" +
                             std::to_string(block.size()) + block + "Ll" + std::to_string(turn) +
                             "ELl" + std::to_string(rows) + "EL9ggml_type" +
                             (block.ends_with('K') ? "15" : "8") + "EEE";
  return &objects.emplace_back(static_cast<void**>(dlsym(RTLD_DEFAULT, symbol.c_str())) + 2);
}

}  // namespace

int main() {
  ggml_cpu_init();
  std::vector<ggml_tensor*> stored;
  for (const auto type :
       {GGML_TYPE_IQ1_S, GGML_TYPE_IQ1_M, GGML_TYPE_IQ2_XXS, GGML_TYPE_IQ2_XS, GGML_TYPE_IQ2_S,
        GGML_TYPE_IQ3_XXS, GGML_TYPE_IQ3_S, GGML_TYPE_IQ4_NL, GGML_TYPE_IQ4_XS, GGML_TYPE_TQ1_0,
        GGML_TYPE_TQ2_0, GGML_TYPE_Q1_0, GGML_TYPE_MXFP4, GGML_TYPE_NVFP4}) {
    // The FP4 types have enough blocks for every scale.
    const long rows = type == GGML_TYPE_MXFP4 || type == GGML_TYPE_NVFP4 ? 64 : 8;
    ggml_tensor* tensor = allocate(ggml_backend_cpu_buffer_type(), type, 512, rows);
    tell("stored[" + std::to_string(stored.size()) + "]", tensor, fill(tensor).data());
    stored.push_back(tensor);
  }

  struct Choice {
    ggml_type type;
    int turn, rows;
  };
  std::vector<ggml_tensor*> repacked;
  for (const auto [type, turn, rows] : std::initializer_list<Choice>{{GGML_TYPE_Q4_0, 4, 4},
                                                                     {GGML_TYPE_Q4_0, 8, 4},
                                                                     {GGML_TYPE_Q4_0, 8, 8},
                                                                     {GGML_TYPE_Q8_0, 4, 4},
                                                                     {GGML_TYPE_Q8_0, 8, 4},
                                                                     {GGML_TYPE_IQ4_NL, 4, 4},
                                                                     {GGML_TYPE_IQ4_NL, 8, 8},
                                                                     {GGML_TYPE_MXFP4, 4, 4},
                                                                     {GGML_TYPE_MXFP4, 8, 8},
                                                                     {GGML_TYPE_Q2_K, 8, 8},
                                                                     {GGML_TYPE_Q4_K, 4, 8},
                                                                     {GGML_TYPE_Q4_K, 8, 8},
                                                                     {GGML_TYPE_Q5_K, 4, 8},
                                                                     {GGML_TYPE_Q5_K, 8, 8},
                                                                     {GGML_TYPE_Q6_K, 4, 8},
                                                                     {GGML_TYPE_Q6_K, 8, 8}}) {
    ggml_tensor* tensor =
        allocate(ggml_backend_cpu_repack_buffer_type(), type, 2 * ggml_blck_size(type), 8, 2);
    tensor->extra = layout(type, turn, rows);
    tell("repacked[" + std::to_string(repacked.size()) + "]", tensor, fill(tensor).data());
    repacked.push_back(tensor);
  }

  ggml_tensor* weight = allocate(ggml_backend_cpu_repack_buffer_type(), GGML_TYPE_Q4_0, 96, 16);
  weight->extra = layout(GGML_TYPE_Q4_0, 8, 8);
  const std::vector<float> values = fill(weight);
  ggml_tensor* rows = ggml_view_2d(ggml_init({1 << 12, nullptr, true}), weight, 96, 5,
                                   weight->nb[1], 6 * weight->nb[1]);
  tell("rows", rows, &values[6 * 96]);
  record("weight[::-3, 40]", "q4_0", {6},
         [&](const Indices& i) { return values[((15 - (3 * i[0])) * 96) + 40]; });
  // These are large enough for a walk to take many tiles, on two threads.
  ggml_tensor* large =
      allocate(ggml_backend_cpu_repack_buffer_type(), GGML_TYPE_Q4_K, 1280, 200, 2);
  large->extra = layout(GGML_TYPE_Q4_K, 8, 8);
  const std::vector<float> large_values = fill(large);
  ggml_tensor too_short = *weight;
  too_short.ne[1] = 12;
  return 0;  // break: main
}
