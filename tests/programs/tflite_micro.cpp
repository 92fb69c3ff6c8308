// A stand-in for the structures of a build with TF_LITE_STATIC_MEMORY, which has another order.

#include <cstddef>

struct TfLiteIntArray {
  int size;
  int data[2];
};

struct TfLiteTensor {
  struct {
    int type;
    void* params;
  } quantization;
  struct {
    float scale;
    int zero_point;
  } params;
  void* data;
  TfLiteIntArray* dims;
  size_t bytes;
  int type, allocation_type;
  bool is_variable;
};

struct TfLiteEvalTensor {
  void* data;
  TfLiteIntArray* dims;
  int type;
};

int main() {
  constexpr int int32 = 2;
  int values[] = {1, 2, 3, 4};
  TfLiteIntArray dims{2, {2, 2}};
  TfLiteTensor all[] = {{{}, {}, values, &dims, 16, int32}, {{}, {}, values, &dims, 8, int32}};
  TfLiteTensor* tensors = all;
  TfLiteEvalTensor light{values, &dims, int32};
  return tensors->type != light.type;  // break: main
}
