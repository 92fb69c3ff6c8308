// A delegate that takes no operators, and so only learns where the interpreter's tensors are. No
// wheel has LiteRT's headers, so TfLiteTensor is opaque here, as it is to users of the C API.

#include <cstddef>

struct TfLiteTensor;

namespace {

constexpr size_t tensor_bytes = 112;

struct Context {
  size_t tensor_count;
  void* get_execution_plan;
  char* tensors;
};

Context* context = nullptr;

struct {
  void* data = nullptr;
  int (*prepare)(Context*) = [](Context* given) {
    context = given;
    return 0;
  };
  void* others[8] = {};
} delegate;

TfLiteTensor* tensor_at(size_t index) {
  return reinterpret_cast<TfLiteTensor*>(context->tensors + (index * tensor_bytes));
}

}  // namespace

extern "C" {

void* tflite_plugin_create_delegate() { return &delegate; }
void tflite_plugin_destroy_delegate() {}

int look() {
  TfLiteTensor* tensors[32] = {};
  for (size_t i = 0; i < context->tensor_count; ++i) tensors[i] = tensor_at(i);
  const TfLiteTensor* output = tensors[2];
  return output != nullptr;  // break: main
}
}
