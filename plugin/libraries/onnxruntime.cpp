// OrtValue is opaque to users and the library has no debug information, so it is read by offset.
// Ort::Value { OrtValue* p; }
// OrtValue   { shared_ptr<void> content; const DataType* type; }

#include <algorithm>
#include <array>

#include "formatter/array/packed_dtypes.h"
#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct DataType {
  enum : uint8_t { map_or_opaque = 1, tensor, sequence, sparse, optional, primitive };

  Address vptr;
  int32_t kind;
  uint64_t size;
};

struct Primitive {
  DataType base;
  uint32_t number;
};

struct MemoryInfo {
  struct {
    Address text;
    uint64_t length;
    std::array<uint64_t, 2> capacity_or_text;
  } name;  // a std::string
  int32_t memory_type, allocator_type;
  uint8_t device_type, device_memory;
  int16_t device_index;
  uint32_t vendor;
  uint64_t alignment;
};

struct Tensor {
  Address data;
  std::array<Address, 2> deleter;
  std::array<uint64_t, 2> shape;  // a gsl::span: the rank and an address, in either order
  std::array<int64_t, 5> small_shape;
  Address large_shape, dtype;
  MemoryInfo memory;
  int64_t byte_offset;
};

// clang-format off
constexpr auto ort_dtypes = std::to_array<std::string_view>({
    "undefined", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool",
    "float16", "float64", "uint32", "uint64", "complex64", "complex128", "bfloat16",
    "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz",
    "uint4", "int4", "float4_e2m1fn", "float8_e8m0fnu", "uint2", "int2"});
// clang-format on

auto unknown_layout() {
  return fail("not a live tensor of ONNX Runtime 1.24 or later, or one of a training build");
}

Result<const DType*> read_dtype(const Program& program, Address address) {
  const auto type = program.read<Primitive>(address);
  if (!type || type->base.kind != DataType::primitive) return unknown_layout();
  if (type->number >= ort_dtypes.size())
    return fail("its dtype is number {}, which tensorpeek does not know", type->number);
  if (const DType* found = find_stored_dtype(ort_dtypes[type->number])) return found;
  return fail("a tensor of {}, which tensorpeek does not decode", ort_dtypes[type->number]);
}

/// Recognises the layout of 1.24 and later, in which the name is a std::string. Up to 1.23 it is a
/// plain pointer, and the members after it differ between releases.
bool has_known_layout(const MemoryInfo& memory, Address address) {
  const auto& [text, length, rest] = memory.name;
  return text == address + 16 ? length < 16 : length >= 16 && length < 256 && rest[0] == length;
}

Device ort_device(const MemoryInfo& memory) {
  constexpr uint8_t gpu = 1;
  constexpr uint32_t nvidia = 0x10de;
  const bool host_accessible = memory.device_memory != 0;
  if (memory.device_type == 0 || host_accessible) return {Device::Kind::cpu};
  if (memory.device_type == gpu && memory.vendor == nvidia)
    return {Device::Kind::cuda, memory.device_index};
  return {Device::Kind::other, memory.device_index,
          memory.device_type == gpu ? "gpu" : fmt::format("ort_device_{}", memory.device_type)};
}

Result<Descriptor> read_value_at(const Program& program, Address value) {
  if (value == 0) return fail("empty value");
  const auto [content, counts, type_address] = TRY(program.read<std::array<Address, 3>>(value));
  if (content == 0) return fail("empty value");
  const auto kind = program.read<DataType>(type_address).value_or(DataType{}).kind;
  if (kind == DataType::sequence) return fail("a sequence, not a tensor");
  if (kind == DataType::map_or_opaque) return fail("a map or an opaque value, not a tensor");
  if (kind == DataType::sparse) return fail("a sparse tensor, which tensorpeek does not read");
  if (kind != DataType::tensor) return unknown_layout();

  const auto stored = TRY(program.read<Tensor>(content));
  const DType* dtype = TRY(read_dtype(program, stored.dtype));
  const auto [rank, sizes] = std::minmax(stored.shape[0], stored.shape[1]);
  if (rank > max_rank || !has_known_layout(stored.memory, content + offsetof(Tensor, memory)))
    return unknown_layout();
  Shape shape(rank);
  TRY(program.read(sizes, std::as_writable_bytes(std::span(shape))));
  return Descriptor{.dtype = dtype,
                    .layout = Layout::row_major(shape),
                    .device = ort_device(stored.memory),
                    .source = in_program(stored.data + stored.byte_offset)};
}

Result<Descriptor> read_ort_handle(const Object& handle) {
  return read_value_at(handle.program(), TRY(handle.read<Address>()));
}

Result<Descriptor> read_value(const Object& value) {
  return read_value_at(value.program(), TRY(value.address()));
}

}  // namespace

extern const Library onnxruntime{
    "onnxruntime",
    {{"Ort::Value", read_ort_handle},
     {"Ort::detail::ConstValueImpl", read_ort_handle},
     {"Ort::detail::ValueImpl", read_ort_handle},
     {.family = "OrtValue", .read = read_value, .is_always_by_pointer = true}}};

}  // namespace tensorpeek
