// Reads NumPy arrays by offset. The members used are part of the ABI of both NumPy 1.x and 2.x.
// pybind11::array { PyObject* array; }

#include <array>

#include "plugin/libraries/library.h"
#include "plugin/runtime/python.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct Array {
  Address data;
  uint32_t rank;
  Address shape, byte_strides, base, descriptor;
};

struct ArrayDescriptor {
  Address scalar_class;
  char kind, letter, byte_order, flags;
  uint32_t number;
};

// clang-format off
constexpr auto numpy_dtypes = std::to_array<std::string_view>({
    "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
    "int64", "uint64", "float32", "float64", "", "complex64", "complex128",
    "", "", "", "", "", "", "", "float16"});
// clang-format on

Result<const DType*> find_dtype(const Program& program, const ArrayDescriptor& descriptor) {
  if (descriptor.number < numpy_dtypes.size() && !numpy_dtypes[descriptor.number].empty())
    return &dtype(numpy_dtypes[descriptor.number]);
  const std::string name = TRY(python_class_name(program, descriptor.scalar_class));
  return fail("an array of {}, which tensorpeek does not decode", name);
}

Result<Descriptor> read_array_at(const Program& program, Address address) {
  const DynamicClass found = TRY(python_class(program, address));
  if (!found.is_a("numpy.ndarray")) return fail("expected a numpy.ndarray, found {}", found.name());
  const auto array = TRY(program.read<Array>(address + python_header_bytes));
  const auto descriptor =
      TRY(program.read<ArrayDescriptor>(array.descriptor + python_header_bytes));
  TRY(check_rank(array.rank));

  Descriptor tensor{.dtype = TRY(find_dtype(program, descriptor)),
                    .layout = {Shape(array.rank), Shape(array.rank)},
                    .device = {Device::Kind::cpu},
                    .source = in_program(array.data)};
  TRY(program.read(array.shape, std::as_writable_bytes(std::span(tensor.layout.shape))));
  TRY(program.read(array.byte_strides, std::as_writable_bytes(std::span(tensor.layout.strides))));
  strides_from_bytes(tensor);
  if (descriptor.byte_order == '>')
    tensor.no_values_reason = "tensorpeek does not read big-endian numbers";
  // The header names a subclass, such as a masked array, because it may interpret the elements
  // differently.
  if (found.name() != "numpy.ndarray") tensor.marks.others.push_back(found.name());
  return tensor;
}

Result<Descriptor> read_array(const Object& array) {
  return read_array_at(array.program(), TRY(array.address()));
}

Result<Descriptor> read_pybind_array(const Object& handle) {
  return read_array_at(handle.program(), TRY(handle.read<Address>()));
}

}  // namespace

extern const Library numpy{
    "numpy",
    {{"PyArrayObject", read_array},
     {.family = "tagPyArrayObject", .read = read_array, .is_always_by_pointer = true},
     {.family = "tagPyArrayObject_fields", .read = read_array, .is_always_by_pointer = true},
     {"pybind11::array", read_pybind_array},
     {"pybind11::array_t", read_pybind_array}}};

}  // namespace tensorpeek
