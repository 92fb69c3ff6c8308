// ONNX Runtime's values. The oracle is its own element access.

#include <onnxruntime_cxx_api.h>

#include <array>
#include <vector>

#include "element_oracle.h"

namespace {

template <class T>
Ort::Value make(const char* name, const char* dtype, const Indices& shape) {
  auto value =
      Ort::Value::CreateTensor<T>(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size());
  const size_t count = value.GetTensorTypeAndShapeInfo().GetElementCount();
  for (size_t i = 0; i < count; ++i) value.template GetTensorMutableData<T>()[i] = T(1.25F * i);
  record(name, dtype, shape,
         [&](const Indices& i) { return static_cast<float>(value.template At<T>(i)); });
  return value;
}

}  // namespace

#define MAKE(name, type, dtype, ...) Ort::Value name = make<type>(#name, dtype, {__VA_ARGS__})

int main() {
  const Ort::Env environment;
  MAKE(floats, float, "float32", 2, 3);
  MAKE(doubles, double, "float64", 2, 1, 2, 1, 2, 1, 3);
  MAKE(halves, Ort::Float16_t, "float16", 3);
  MAKE(brain, Ort::BFloat16_t, "bfloat16", 3);
  MAKE(flags, bool, "bool", 3);
  MAKE(int8, int8_t, "int8", 3);
  MAKE(int16, int16_t, "int16", 3);
  MAKE(int32, int32_t, "int32", 3);
  MAKE(int64, int64_t, "int64", 3);
  MAKE(uint8, uint8_t, "uint8", 3);
  MAKE(uint16, uint16_t, "uint16", 3);
  MAKE(uint32, uint32_t, "uint32", 3);
  MAKE(uint64, uint64_t, "uint64", 3);
  MAKE(scalar, float, "float32");
  MAKE(no_rows, float, "float32", 0, 3);

  std::array<float, 2> numbers{1, 2};
  const int64_t size = 2;
  const auto in = [&](const char* name, int index, OrtMemType type) {
    const Ort::MemoryInfo memory(name, OrtDeviceAllocator, index, type);
    return Ort::Value::CreateTensor(memory, numbers.data(), numbers.size(), &size, 1);
  };
  Ort::Value borrowed = in("Cpu", 0, OrtMemTypeDefault);
  Ort::Value pinned = in("CudaPinned", 0, OrtMemTypeCPUOutput);
  Ort::Value on_cuda = in("Cuda", 1, OrtMemTypeDefault);
  Ort::ConstValue constant = borrowed.GetConst();
  Ort::UnownedValue unowned = borrowed.GetUnowned();
  OrtValue* raw = borrowed;
  std::vector<Ort::Value> outputs;
  outputs.push_back(in("Cpu", 0, OrtMemTypeDefault));

  Ort::Value empty{nullptr};
  Ort::Value sequence = Ort::Value::CreateSequence(outputs);
  Ort::Value strings = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), &size, 1,
                                                ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
#if ORT_API_VERSION >= 24
  // The library takes ONNX's own number for INT2. Its header leaves out FLOAT8E8M0, which is 24.
  Ort::Value two_bits = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), &size, 1,
                                                 static_cast<ONNXTensorElementDataType>(26));
#endif
  return 0;  // break: main
}
