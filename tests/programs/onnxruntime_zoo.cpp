// ONNX Runtime's values. The oracle is its own element access.

#include <onnxruntime_cxx_api.h>

#include <array>
#include <string>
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

std::string field(int number, const std::string& bytes) {
  return std::string{static_cast<char>((number << 3) | 2), static_cast<char>(bytes.size())} + bytes;
}

std::string field(int number, int value) {
  return {static_cast<char>(number << 3), static_cast<char>(value)};
}

/// Encodes an ONNX model that casts `x`, of this type, to the floats `y`.
std::string cast_model(int type) {
  const auto value = [](const char* name, int of) {
    return field(1, name) + field(2, field(1, field(1, of)));
  };
  const std::string to_float = field(1, "to") + field(3, 1) + "\xa0\x01\x02";
  const std::string node = field(1, "x") + field(2, "y") + field(4, "Cast") + field(5, to_float);
  const std::string graph =
      field(1, node) + field(2, "g") + field(11, value("x", type)) + field(12, value("y", 1));
  return field(1, 11) + field(7, graph) + field(8, field(2, 25));
}

/// Makes a tensor of under 8 bits an element, whose rows do not end with a byte. `type` is ONNX's
/// own number, which the library takes: its header leaves out FLOAT8E8M0, which is 24.
Ort::Value make_packed(const Ort::Env& environment, const char* dtype, int type) {
  const Indices shape{5, 3};
  Ort::Value value = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(), 2,
                                              static_cast<ONNXTensorElementDataType>(type));
  for (int i = 0; i < (type < 25 ? 8 : 4); ++i)
    value.GetTensorMutableData<uint8_t>()[i] = 0x1e + (0x59 * i);
  const std::string model = cast_model(type);
  Ort::Session session(environment, model.data(), model.size(), Ort::SessionOptions());
  const char *input = "x", *output = "y";
  auto floats = session.Run({}, &input, &value, 1, &output, 1);
  record(("packed_" + std::string(dtype)).c_str(), dtype, shape,
         [&](const Indices& i) { return floats[0].At<float>(i); });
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
  Ort::Value packed_uint4 = make_packed(environment, "uint4", 21);
  Ort::Value packed_int4 = make_packed(environment, "int4", 22);
  Ort::Value packed_uint2 = make_packed(environment, "uint2", 25);
  Ort::Value packed_int2 = make_packed(environment, "int2", 26);
  Ort::Value packed_floats = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), &size, 1,
                                                      ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT4E2M1);
  *packed_floats.GetTensorMutableData<uint8_t>() = 0xf1;
#endif
  return 0;  // break: main
}
