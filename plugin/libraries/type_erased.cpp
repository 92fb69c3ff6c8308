// c10::IValue   { union { Tensor; ... } payload; uint32_t tag; }
// torch.Tensor  { PyObject; at::Tensor; }, with a bool between them in older releases
// paddle.Tensor { PyObject; paddle::Tensor; }

#include "plugin/libraries/type_erased.h"

#include <algorithm>
#include <array>

#include "plugin/runtime/python.h"

namespace tensorpeek {
namespace {

constexpr std::string_view ivalue = "c10::IValue";
constexpr auto python_objects =
    std::to_array<std::string_view>({"PyObject", "_object", "THPVariable"});
constexpr auto python_handles =
    std::to_array<std::string_view>({"pybind11::handle", "pybind11::object"});

bool is_one_of(std::span<const std::string_view> families, const Type& type) {
  return std::ranges::count(families, type.family()) > 0;
}

Result<Object> unwrap_ivalue(const Object& value) {
  constexpr uint32_t tensor_tag = 1;
  const auto tag = TRY(value.read<uint32_t>(8));
  if (tag == tensor_tag) return value.part(0, type_named("at::Tensor"));
  return fail("expected an IValue that holds a tensor, found {}",
              tag == 0 ? "None" : fmt::format("one with tag {}", tag));
}

Result<Object> unwrap_python(const Program& program, Address object) {
  const DynamicClass found = TRY(python_class(program, object));
  const Address members = object + python_header_bytes;
  if (found.is_a("numpy.ndarray")) return Object(program, {type_named("PyArrayObject"), object});
  if (found.is_a("torch._C.TensorBase") || found.is_a("torch._C._TensorBase")) {
    const bool after_flag = !class_of_object(program, TRY(program.read<Address>(members)));
    return Object(program, {type_named("at::Tensor"), members + (after_flag ? 8 : 0)});
  }
  const auto impl = class_of_object(program, program.read<Address>(members).value_or(0));
  if (found.is_a("Tensor") && impl && impl->name().starts_with("phi::"))
    return Object(program, {type_named("paddle::Tensor"), members});
  return fail("expected a tensor of PyTorch or Paddle or a NumPy array, found a Python {}",
              found.name());
}

bool points_to_one_of(std::span<const std::string_view> families, const Type& type) {
  return type.kind() == Type::Kind::pointer && type.target() && is_one_of(families, *type.target());
}

}  // namespace

bool is_python_handle(const Type& type) {
  return is_one_of(python_handles, type) || points_to_one_of(python_objects, type);
}

bool is_ivalue(const Type& type) { return type.family() == ivalue; }

bool is_type_erased(const Type& type) {
  return is_ivalue(type) || is_one_of(python_objects, type) || is_python_handle(type);
}

Result<Object> unwrap_type_erased(const Object& object) {
  const Type& type = object.type();
  // `is_type_erased` excludes an `IValue*`, which may point to an array and so keeps its C++
  // subscripts. Without a subscript, it stands for the first IValue.
  if (points_to_one_of({&ivalue, 1}, type))
    return unwrap_type_erased(TRY(TRY(object.alive()).dereference()));
  if (!is_type_erased(type)) return object;
  TRY(object.alive());
  if (object.value().origin == Value::Origin::saved) return elements_not_kept();
  if (is_ivalue(type)) return unwrap_ivalue(object);
  if (is_python_handle(type)) return unwrap_python(object.program(), TRY(object.read<Address>()));
  return unwrap_python(object.program(), TRY(object.address()));
}

}  // namespace tensorpeek
