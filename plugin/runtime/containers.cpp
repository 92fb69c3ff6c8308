// vector    libstdc++ { T* _M_start, _M_finish; }        libc++ { T* __begin_, __end_; }
// span      libstdc++ { T* _M_ptr; size_t if dynamic; }  libc++ { T* __data_; size_t __size_; }
// tuple     libstdc++ bases _Head_base<I, T>             libc++ { bases __tuple_leaf<I, T>; }
// ArrayRef  { const T* Data; size_t Length; }

#include "plugin/runtime/containers.h"

#include <algorithm>
#include <array>

#include "formatter/array/layout.h"
#include "formatter/array/print_options.h"
#include "formatter/base/text.h"
#include "plugin/target/bases.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

constexpr auto sequence_families =
    std::to_array<std::string_view>({"std::array", "std::vector", "std::span", "c10::ArrayRef"});
constexpr auto pointer_families =
    std::to_array<std::string_view>({"std::unique_ptr", "std::shared_ptr", "thrust::device_ptr"});

// clang++ often leaves at::Tensor incomplete, but it is known to be the size of one pointer.
int64_t size_of(const Type& type) { return type.name() == "at::Tensor" ? 8 : type.size(); }

Result<Sequence> read_vector(const Object& vector) {
  if (template_argument_of(vector.type().name(), 0) == "bool")
    return fail("a std::vector<bool> packs its elements into bits, which tensorpeek does not read");
  const Object end = TRY(any_member(vector, {"_M_impl._M_finish", "__end_"}));
  // In both standard libraries, the next member points to the end of the capacity.
  const auto [used, held] = TRY(end.read<std::array<Address, 2>>());
  if (used > held || held >> 57 != 0)
    return fail("corrupt vector: its elements end at {:#x}, and its storage at {:#x}", used, held);
  return sequence_between(TRY(any_member(vector, {"_M_impl._M_start", "__begin_"})), end);
}

Result<Sequence> read_span(const Object& span) {
  int64_t size = template_constant(span.type().name(), 1).value_or(-1);
  if (size < 0)
    size = TRY(TRY(any_member(span, {"_M_extent._M_extent_value", "__size_", "__size"})).integer());
  return sequence_at(TRY(any_member(span, {"_M_ptr", "__data_", "__data"})), size);
}

/// Finds a smart pointer's raw pointer: the first member, at any depth, that points to `element`.
std::optional<Object> find_pointer(const Object& object, const std::string& element, int depth) {
  const Type& type = object.type();
  if (type.kind() == Type::Kind::pointer)
    return type.target()->name() == element ? std::optional(object) : std::nullopt;
  for (const Field& field : type.fields()) {
    if (depth == 0) break;
    if (auto found = find_pointer(object.part(field.offset, field.type), element, depth - 1))
      return found;
  }
  return std::nullopt;
}

}  // namespace

Result<Object> Sequence::at(int64_t index) const {
  if (index < -size || index >= size) {
    return fail("index {} is out of range: the container {}", index,
                size == 0 ? "is empty" : fmt::format("takes {} to {}", -size, size - 1));
  }
  return first.part((index < 0 ? index + size : index) * size_of(first.type()), first.value().type);
}

int64_t Sequence::byte_count() const { return element_count({size, size_of(first.type())}); }

bool is_sequence(const Type& type) {
  return type.kind() == Type::Kind::array ||
         std::ranges::count(sequence_families, type.family()) > 0;
}

bool has_unknown_bounds(const Type& type) {
  return type.kind() == Type::Kind::array && type.size() == 0;
}

Failure unknown_bounds() {
  return fail(
      "the debugger does not know the length of this array: give its shape, as in --shape 3,4");
}

bool is_fixed_array(const Type& type) {
  return type.kind() == Type::Kind::array || type.family() == "std::array";
}

Result<Sequence> as_sequence(const Object& container) {
  const Object object = TRY(container.alive());
  const Type& type = object.type();
  if (type.kind() == Type::Kind::array) {
    if (type.size() == 0) return unknown_bounds();
    return Sequence{TRY(object.element(0)),
                    type.size() / std::max<int64_t>(type.target()->size(), 1)};
  }
  if (type.family() == "std::array")
    return as_sequence(TRY(any_member(object, {"_M_elems", "__elems_"})));
  if (object.value().origin == Value::Origin::saved) return elements_not_kept();
  if (type.family() == "std::vector") return read_vector(object);
  if (type.family() == "std::span") return read_span(object);
  if (type.family() == "c10::ArrayRef")
    return sequence_at(TRY(object.member("Data")), TRY(object.integer("Length")));
  return fail("expected an array or a container, found {}", printable(type.name()));
}

Result<Sequence> sequence_between(const Object& begin, const Object& end) {
  Sequence sequence = TRY(sequence_at(begin, 0));
  const auto bytes =
      static_cast<int64_t>(TRY(end.read<Address>()) - sequence.first.value().address);
  const int64_t element_size = size_of(sequence.first.type());
  if (element_size == 0) {
    return fail("the debug information lacks the size of {}: compile with -fstandalone-debug",
                printable(sequence.first.type().name()));
  }
  if (bytes < 0 || bytes % element_size != 0) {
    return fail("corrupt vector: it spans {} bytes, and each element takes {}", bytes,
                element_size);
  }
  sequence.size = bytes / element_size;
  return sequence;
}

Result<Sequence> sequence_at(const Object& pointer, int64_t size) {
  if (pointer.type().kind() != Type::Kind::pointer)
    return fail("expected a pointer, found {}", printable(pointer.type().name()));
  const TypePtr element = pointer.type().target();
  if (size < 0 || element_count({size, size_of(*element)}) == unlimited)
    return fail("corrupt container: its size is {}", size);
  return Sequence{{pointer.program(), {element, TRY(pointer.read<Address>())}}, size};
}

Result<Object> tuple_element(const Object& tuple, size_t index) {
  const Object whole = tuple.member("__base_").value_or(tuple);
  const auto leaf = find_base(whole.type(), [&](const Type& base) {
    return (base.family() == "std::_Head_base" || base.family() == "std::__tuple_leaf") &&
           template_constant(base.name(), 0) == static_cast<int64_t>(index);
  });
  if (!leaf) return fail("found no element {} in {}", index, printable(tuple.type().name()));
  return any_member(whole.part(leaf->offset, leaf->type), {"_M_head_impl", "__value_"});
}

Result<Object> any_member(const Object& object, std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (auto found = object.member(path)) return found;
  }
  return object.member(*paths.begin());
}

bool is_smart_pointer(const Type& type) {
  return std::ranges::count(pointer_families, type.family()) > 0;
}

Result<Object> unwrap_pointer(const Object& object) {
  if (!is_smart_pointer(object.type())) return object;
  TypePtr element = object.type().template_argument(0);
  if (element && element->kind() == Type::Kind::array) element = element->target();
  if (auto found = element ? find_pointer(object, element->name(), 8) : std::nullopt) return *found;
  return fail("the debug information does not show the pointer in {}",
              printable(object.type().name()));
}

}  // namespace tensorpeek
