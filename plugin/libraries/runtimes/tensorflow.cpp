// clang++ leaves these classes out of the debug information, so they are read by offset.
// Tensor        { PackedShape shape; TensorBuffer* buffer; }
// TensorBuffer  { vptr; long references; void* data; }, and in a SubBuffer then the root buffer
// InlinedVector { size_t twice_size_plus_is_allocated; int64_t elements[4], or their address; }

#include <array>

#include "plugin/libraries/library.h"
#include "plugin/libraries/runtimes/metadata.h"
#include "plugin/runtime/rtti.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct PackedShape {
  enum : uint8_t { six_of_16_bits, three_of_32_bits, in_vector };

  std::array<uint16_t, 6> sizes;
  uint8_t unused, dtype, rank, form;
  int64_t count;
};

struct TensorBuffer {
  Address vptr;
  int64_t references;
  Address data;
};

// A quantised tensor has no scale of its own, and is shown as its integers.
// clang-format off
constexpr auto tensorflow_dtypes = std::to_array<std::string_view>({
    "no dtype", "float32", "float64", "int32", "uint8", "int16", "int8", "string", "complex64",
    "int64", "bool", "int8", "uint8", "int32", "bfloat16", "int16", "uint16", "uint16",
    "complex128", "float16", "resource", "variant", "uint32", "uint64", "float8_e5m2",
    "float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2fnuz",
    "DT_INT4", "DT_UINT4", "DT_INT2", "DT_UINT2", "DT_FLOAT4_E2M1FN"});
// clang-format on

Result<Shape> unpack_shape(const Object& tensor, const PackedShape& packed) {
  if (packed.form == PackedShape::six_of_16_bits && packed.rank <= 6)
    return Shape(packed.sizes.begin(), packed.sizes.begin() + packed.rank);
  if (packed.form == PackedShape::three_of_32_bits && packed.rank <= 3) {
    const auto sizes = TRY(tensor.read<std::array<uint32_t, 3>>());
    return Shape(sizes.begin(), sizes.begin() + packed.rank);
  }
  if (packed.form == PackedShape::in_vector) {
    const auto vector = TRY(tensor.read<Address>());
    const auto [tag, allocated] = TRY(tensor.program().read<std::array<Address, 2>>(vector));
    if (tag / 2 == packed.rank)
      return integers_at<int64_t>(tensor.program(), tag % 2 == 1 ? allocated : vector + 8,
                                  packed.rank);
  }
  return fail("corrupt tensor: its shape has {} axes in form {}", packed.rank, packed.form);
}

Result<Address> data_of_buffer(const Program& program, Address address) {
  if (address == 0) return fail("it is not initialised, or was moved from");
  const auto buffer = TRY(program.read<TensorBuffer>(address));
  const auto kind = class_of_vtable(program, buffer.vptr);
  if (!kind || !kind->is_a("tensorflow::TensorBuffer") || buffer.references <= 0)
    return fail("{:#x} holds no TensorBuffer, so that is freed or overwritten", address);

  // An allocation is aligned. The devices of XLA and TFRT put an odd handle in its place.
  const Address root = kind->is_a("tensorflow::SubBuffer")
                           ? TRY(program.read<Address>(address + sizeof buffer))
                           : address;
  if (TRY(class_of_object(program, root)).name().ends_with("::Buffer") &&
      TRY(program.read<TensorBuffer>(root)).data % 2 == 1)
    return fail("its device keeps the elements behind a handle of its own");
  return buffer.data;
}

Result<Descriptor> read_tensorflow(const Object& object) {
  const auto packed = TRY(object.read<PackedShape>());
  const Shape shape = TRY(unpack_shape(object, packed));
  TRY(check_element_count(shape, packed.count));
  Descriptor tensor{.dtype = TRY(numbered_dtype(tensorflow_dtypes, packed.dtype)),
                    .layout = Layout::row_major(shape)};
  if (packed.count == 0) return tensor;
  const auto data = data_of_buffer(object.program(), TRY(object.read<Address>(sizeof packed)));
  if (data) {
    tensor.source = in_program(*data);
  } else {
    tensor.no_values_reason = data.error().message;
  }
  return tensor;
}

const Dialect tensorflow_dialect{"TensorFlow",
                                 Dialect::Product::elementwise,
                                 {{"dims", "dim"}, {"dim_size", "size"}, {"NumElements", "numel"}}};

}  // namespace

extern const Library tensorflow{
    "tensorflow", {{"tensorflow::Tensor", read_tensorflow}}, {}, {}, {&tensorflow_dialect}};

}  // namespace tensorpeek
