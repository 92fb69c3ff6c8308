// vector    libstdc++ { T* _M_start, _M_finish; }        libc++ { T* __begin_, __end_; }
// span      libstdc++ { T* _M_ptr; size_t if dynamic; }  libc++ { T* __data_; size_t __size_; }
// tuple     libstdc++ bases _Head_base<I, T>             libc++ { bases __tuple_leaf<I, T>; }
// valarray  libstdc++ { size_t _M_size; T* _M_data; }    libc++ { T* __begin_, __end_; }
// deque     libstdc++ { { T* _M_cur, _M_first, _M_last; T** _M_node; } _M_start, _M_finish; }
//           libc++    { { T** __begin_, __end_; } __map_; size_t __start_, __size_; }
// vector<bool>  libstdc++ { { word* _M_p; unsigned _M_offset; } _M_start, _M_finish; }
//               libc++    { word* __begin_; size_t __size_; }
// ArrayRef  { const T* Data; size_t Length; }
// Rust      Vec { { ptr; cap; } buf, or buf.inner; usize len; }   slice { T* data_ptr; length; }

#include "plugin/runtime/containers.h"

#include <algorithm>
#include <array>

#include "formatter/array/layout.h"
#include "formatter/array/print_options.h"
#include "formatter/base/text.h"
#include "plugin/target/bases.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

constexpr auto sequence_families = std::to_array<std::string_view>(
    {"std::array", "std::vector", "std::span", "std::valarray", "std::deque", "c10::ArrayRef",
     "pcl::PointCloud", "alloc::vec::Vec"});
constexpr auto pointer_families =
    std::to_array<std::string_view>({"std::unique_ptr", "std::shared_ptr", "thrust::device_ptr"});

// clang++ often leaves at::Tensor incomplete, but it is known to be the size of one pointer.
int64_t size_of(const Type& type) { return type.name() == "at::Tensor" ? 8 : type.size(); }

Failure lacks_size(const Type& element) {
  return fail("the debug information lacks the size of {}: compile with -fstandalone-debug",
              printable(element.name()));
}

Result<Sequence> read_vector(const Object& vector) {
  const Object end = TRY(any_member(vector, {"_M_impl._M_finish", "__end_"}));
  // In both standard libraries, the next member points to the end of the capacity.
  const auto [used, held] = TRY(end.read<std::array<Address, 2>>());
  if (used > held || untagged(vector.program(), held) >> 57 != 0)
    return fail("corrupt vector: its elements end at {:#x}, and its storage at {:#x}", used, held);
  return sequence_between(TRY(any_member(vector, {"_M_impl._M_start", "__begin_"})), end);
}

Result<Sequence> read_span(const Object& span) {
  int64_t size = template_constant(span.type().name(), 1).value_or(-1);
  if (size < 0)
    size = TRY(TRY(any_member(span, {"_M_extent._M_extent_value", "__size_", "__size"})).integer());
  return sequence_at(TRY(any_member(span, {"_M_ptr", "__data_", "__data"})), size);
}

Result<Sequence> read_valarray(const Object& array) {
  if (array.type().field("__end_"))
    return sequence_between(TRY(array.member("__begin_")), TRY(array.member("__end_")));
  return sequence_at(TRY(array.member("_M_data")), TRY(array.integer("_M_size")));
}

Result<Sequence> read_libcxx_deque(const Object& deque) {
  const Sequence table = TRY(
      sequence_between(TRY(deque.member("__map_.__begin_")), TRY(deque.member("__map_.__end_"))));
  const Object first(deque.program(), {table.first.type().target()});
  const int64_t bytes = size_of(first.type());
  if (bytes == 0) return lacks_size(first.type());
  const int64_t length = bytes < 256 ? 4096 / bytes : 16;
  const int64_t start = TRY(deque.integer("__start_"));
  const auto size = TRY(TRY(deque.member("__size_")).read<int64_t>());
  const int64_t room = element_count({table.size, length});
  if (start < 0 || size < 0 || room == unlimited || size > room - start)
    return fail("corrupt deque: it has {} elements from place {}, and {} places", size, start,
                room);
  const Address used = table.first.value().address + (start / length * sizeof(Address));
  return Sequence{first, size, {{used, length, start % length}}};
}

Result<Sequence> read_deque(const Object& deque) {
  if (deque.type().field("__map_")) return read_libcxx_deque(deque);
  const auto between = [&](std::string_view begin, std::string_view end) -> Result<Sequence> {
    const Object ends = TRY(deque.member("_M_impl"));
    return sequence_between(TRY(ends.member(begin)), TRY(ends.member(end)));
  };
  const Sequence block = TRY(between("_M_start._M_first", "_M_start._M_last"));
  const Sequence table = TRY(between("_M_start._M_node", "_M_finish._M_node"));
  const int64_t skipped = TRY(between("_M_start._M_first", "_M_start._M_cur")).size;
  const int64_t in_last = TRY(between("_M_finish._M_first", "_M_finish._M_cur")).size;
  const int64_t before_last = element_count({table.size, block.size});
  if (std::max(skipped, in_last) >= block.size || before_last >> 57 != 0 ||
      before_last + in_last < skipped)
    return fail("corrupt deque: its ends are not inside its blocks of {} elements", block.size);
  return Sequence{block.first,
                  before_last + in_last - skipped,
                  {{table.first.value().address, block.size, skipped}}};
}

bool is_rust_slice(const Type& type) {
  constexpr auto starts = std::to_array<std::string_view>({"&[", "&mut [", "alloc::boxed::Box<["});
  return std::ranges::any_of(starts, [&](auto start) { return type.name().starts_with(start); }) &&
         type.field("data_ptr");
}

/// The pointer and the capacity are wrapped in structs that vary between releases.
Result<Sequence> read_rust_vector(const Object& vector) {
  const Object buffer = TRY(any_member(vector, {"buf.inner", "buf"}));
  const auto capacity = TRY(TRY(buffer.member("cap")).read<int64_t>());
  const int64_t size = TRY(vector.integer("len"));
  const TypePtr element = vector.type().template_argument(0);
  if (!element || element->size() == 0) return lacks_size(vector.type());
  if (size < 0 || size > capacity || element_count({capacity, element->size()}) == unlimited)
    return fail("corrupt vector: its size is {}, and its capacity {}", size, capacity);
  return Sequence{{vector.program(), {element, TRY(TRY(buffer.member("ptr")).read<Address>())}},
                  size};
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
  if (index < 0) index += size;
  const TypePtr& type = first.value().type;
  if (!blocks) return first.part(index * size_of(*type), type);
  const int64_t place = blocks->skipped + index;
  const Program& program = first.program();
  const auto block =
      TRY(program.read<Address>(blocks->table + (place / blocks->length * sizeof(Address))));
  return Object(program, {type, block + (place % blocks->length * size_of(*type))});
}

int64_t Sequence::byte_count() const { return element_count({size, size_of(first.type())}); }

bool is_sequence(const Type& type) {
  return type.kind() == Type::Kind::array || is_rust_slice(type) ||
         (std::ranges::count(sequence_families, type.family()) > 0 && !is_bit_vector(type) &&
          type.kind() == Type::Kind::record);
}

TypePtr element_type_of(const Type& sequence) {
  if (sequence.target()) return sequence.target();
  const auto pointer = is_rust_slice(sequence) ? sequence.field("data_ptr") : std::nullopt;
  return pointer ? pointer->type->target() : sequence.template_argument(0);
}

TypePtr innermost_type(TypePtr type) {
  while (type && is_sequence(*type)) type = element_type_of(*type);
  return type;
}

bool is_deque(const Type& type) { return type.family() == "std::deque"; }

bool is_rust_vector(const Type& type) { return type.family() == "alloc::vec::Vec"; }

bool is_bit_vector(const Type& type) {
  return type.family() == "std::vector" && template_argument_of(type.name(), 0) == "bool";
}

Result<Bits> as_bits(const Object& container) {
  const Object vector = TRY(container.alive());
  if (vector.value().origin == Value::Origin::saved) return elements_not_kept();
  const auto data =
      TRY(TRY(any_member(vector, {"_M_impl._M_start._M_p", "__begin_"})).read<Address>());
  uint64_t size = 0;
  uint64_t in_last_word = 0;
  if (vector.type().field("__size_")) {
    size = TRY(vector.integer("__size_"));
  } else {
    in_last_word = TRY(vector.integer("_M_impl._M_finish._M_offset"));
    size = (8 * (TRY(vector.integer("_M_impl._M_finish._M_p")) - data)) + in_last_word;
  }
  if (size >> 57 != 0 || in_last_word >= 64) return fail("corrupt vector: its size is {}", size);
  return Bits{data, static_cast<int64_t>(size)};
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
  if (type.family() == "std::vector" && !is_bit_vector(type)) return read_vector(object);
  if (type.family() == "std::valarray") return read_valarray(object);
  if (type.family() == "pcl::PointCloud") return as_sequence(TRY(object.member("points")));
  if (is_deque(type)) return read_deque(object);
  if (is_rust_vector(type)) return read_rust_vector(object);
  if (is_rust_slice(type))
    return sequence_at(TRY(object.member("data_ptr")), TRY(object.integer("length")));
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
  if (element_size == 0) return lacks_size(sequence.first.type());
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
