// vector     libstdc++ { T* _M_start, _M_finish, _M_end_of_storage; }  libc++ { T* __begin_,
// __end_; } span       libstdc++ { T* _M_ptr; size_t (if dynamic); }             libc++ { T*
// __data_; size_t; } ArrayRef   { const T* Data; size_t Length; }

#include "plugin/libraries/containers.h"

#include <algorithm>
#include <array>

#include "formatter/text.h"

namespace tensorpeek {
namespace {

constexpr auto sequence_families =
    std::to_array<std::string_view>({"std::array", "std::vector", "std::span", "c10::ArrayRef"});
constexpr auto pointer_families =
    std::to_array<std::string_view>({"std::unique_ptr", "std::shared_ptr", "thrust::device_ptr"});

// clang++ often leaves at::Tensor incomplete; it is one pointer.
int64_t size_of(const Type& type) { return type.name() == "at::Tensor" ? 8 : type.size(); }

/// The first of the members that exists: each standard library has its own names.
Result<Object> any_member(const Object& object, std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (auto found = object.member(path)) return found;
  }
  return object.member(*paths.begin());
}

Result<Sequence> from_pointer(const Object& pointer, int64_t size) {
  if (pointer.type().kind() != Type::Kind::pointer)
    return fail("a std::vector<bool> packs its elements into bits, which tensorpeek does not read");
  if (size < 0) return fail("corrupt container: its size is {}", size);
  return Sequence{{pointer.program(), {pointer.type().target(), TRY(pointer.read<Address>())}},
                  size};
}

Result<Sequence> read_vector(const Object& vector) {
  const Object begin = TRY(any_member(vector, {"_M_impl._M_start", "__begin_"}));
  const auto end = any_member(vector, {"_M_impl._M_finish", "__end_"});
  Sequence sequence = TRY(end ? from_pointer(begin, 0) : from_pointer(vector, 0));
  const auto bytes =
      static_cast<int64_t>(TRY(end->read<Address>()) - sequence.first.value().address);
  const int64_t element_size = size_of(sequence.first.type());
  if (bytes < 0 || element_size == 0 || bytes % element_size != 0) {
    return fail("corrupt vector: it spans {} bytes, and each element takes {}", bytes,
                element_size);
  }
  sequence.size = bytes / element_size;
  return sequence;
}

Result<Sequence> read_span(const Object& span) {
  const std::string& name = span.type().name();
  const size_t extent_at = name.rfind(',') + 1;
  const auto fixed_extent =
      parse_integer(name.substr(extent_at, name.find_first_of("uU>", extent_at) - extent_at));
  const int64_t size =
      fixed_extent ? *fixed_extent
                   : TRY(TRY(any_member(span, {"_M_extent._M_extent_value", "__size_", "__size"}))
                             .integer());
  return from_pointer(TRY(any_member(span, {"_M_ptr", "__data_", "__data"})), size);
}

/// The stored pointer is the first member, at any depth, that points to the element type.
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

bool is_sequence(const Type& type) {
  return type.kind() == Type::Kind::array ||
         std::ranges::count(sequence_families, type.family()) > 0;
}

Result<Sequence> as_sequence(const Object& object) {
  if (object.value().life == Value::Life::not_constructed) return fail("not constructed yet");
  const Type& type = object.type();
  if (type.kind() == Type::Kind::array) {
    return Sequence{TRY(object.element(0)),
                    type.size() / std::max<int64_t>(type.target()->size(), 1)};
  }
  if (type.family() == "std::array")
    return as_sequence(TRY(any_member(object, {"_M_elems", "__elems_"})));
  if (type.family() == "std::vector") return read_vector(object);
  if (type.family() == "std::span") return read_span(object);
  if (type.family() == "c10::ArrayRef")
    return from_pointer(TRY(object.member("Data")), TRY(object.integer("Length")));
  return fail("expected an array or a container, found {}", printable(type.name()));
}

Result<Object> unwrap_pointer(const Object& object) {
  if (std::ranges::count(pointer_families, object.type().family()) == 0) return object;
  TypePtr element = object.type().template_argument(0);
  if (element && element->kind() == Type::Kind::array) element = element->target();
  if (auto found = element ? find_pointer(object, element->name(), 8) : std::nullopt) return *found;
  return fail("the debug information does not show the pointer in {}",
              printable(object.type().name()));
}

}  // namespace tensorpeek
