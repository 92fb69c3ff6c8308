// DLPack's structures are a stable ABI, so they are read by offset and need no debug information.
// DLManagedTensor          { DLTensor dl_tensor; void* manager_ctx; deleter; }
// DLManagedTensorVersioned { uint32_t major, minor; void* manager_ctx; deleter; uint64_t flags;
//                            DLTensor dl_tensor; }

#include <algorithm>
#include <array>

#include "formatter/array/packed_dtypes.h"
#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct DLTensor {
  Address data;
  int32_t device_type, device_id, ndim;
  uint8_t code, bits;
  uint16_t lanes;
  Address shape, strides;
  uint64_t byte_offset;
};

struct Code {
  int code, bits;
  std::string_view dtype;
};

constexpr auto codes = std::to_array<Code>({
    {0, 2, "int2"},
    {0, 4, "int4"},
    {0, 8, "int8"},
    {0, 16, "int16"},
    {0, 32, "int32"},
    {0, 64, "int64"},
    {1, 2, "uint2"},
    {1, 4, "uint4"},
    {1, 8, "uint8"},
    {1, 16, "uint16"},
    {1, 32, "uint32"},
    {1, 64, "uint64"},
    {2, 16, "float16"},
    {2, 32, "float32"},
    {2, 64, "float64"},
    {4, 16, "bfloat16"},
    {5, 32, "complex32"},
    {5, 64, "complex64"},
    {5, 128, "complex128"},
    {6, 8, "bool"},
    {10, 8, "float8_e4m3fn"},
    {11, 8, "float8_e4m3fnuz"},
    {12, 8, "float8_e5m2"},
    {13, 8, "float8_e5m2fnuz"},
    {14, 8, "float8_e8m0fnu"},
    {17, 4, "float4_e2m1fn"},
});

Device dlpack_device(const DLTensor& tensor) {
  enum : uint8_t { cpu = 1, cuda = 2, cuda_host = 3, rocm = 10, rocm_host = 11, cuda_managed = 13 };
  switch (tensor.device_type) {
    case cpu:
    case cuda_host:
    case rocm_host:
      return {Device::Kind::cpu};
    case cuda:
    case cuda_managed:
      return {Device::Kind::cuda, tensor.device_id};
    case rocm:
      return {Device::Kind::other, tensor.device_id, "rocm"};
    default:
      return {Device::Kind::other, tensor.device_id,
              fmt::format("dlpack_device_{}", tensor.device_type)};
  }
}

Result<Descriptor> read_at(const Object& object, int64_t offset) {
  const auto tensor = TRY(object.read<DLTensor>(offset));
  const auto* code = std::ranges::find_if(
      codes, [&](const Code& c) { return c.code == tensor.code && c.bits == tensor.bits; });
  // PyTorch gives a byte of two 4-bit floats as one element with two lanes.
  if (code == codes.end() || (tensor.lanes != 1 && tensor.lanes * tensor.bits != 8)) {
    return fail("tensorpeek knows no dtype with code {}, {} bits and {} lanes", tensor.code,
                tensor.bits, tensor.lanes);
  }
  TRY(check_rank(tensor.ndim));

  Shape shape(tensor.ndim);
  TRY(object.program().read(tensor.shape, std::as_writable_bytes(std::span(shape))));
  Layout layout = Layout::row_major(shape);
  if (tensor.strides != 0)
    TRY(object.program().read(tensor.strides, std::as_writable_bytes(std::span(layout.strides))));
  const DType* type = find_stored_dtype(code->dtype);
  return Descriptor{.dtype = type,
                    .layout = tensor.lanes == 1 ? layout : TRY(with_packed_axis(layout, *type)),
                    .device = dlpack_device(tensor),
                    .source = in_program(tensor.data + tensor.byte_offset)};
}

Result<Descriptor> read_leading(const Object& object) { return read_at(object, 0); }

Result<Descriptor> read_versioned(const Object& object) {
  const auto major = TRY(object.read<uint32_t>());
  if (major != 1) return fail("expected DLPack version 1, found {}", major);
  Descriptor tensor = TRY(read_at(object, 32));
  constexpr uint64_t is_padded = 4;
  if (tensor.dtype->block_size > 1 && (TRY(object.read<uint64_t>(24)) & is_padded) != 0)
    tensor.no_values_reason =
        "its elements are padded, and DLPack does not say which bits they have";
  return tensor;
}

}  // namespace

extern const Library dlpack{"dlpack",
                            {{"DLTensor", read_leading},
                             {"DLManagedTensor", read_leading},
                             {"DLManagedTensorVersioned", read_versioned}}};

}  // namespace tensorpeek
