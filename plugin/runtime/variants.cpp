// variant  libstdc++ { union { { T _M_storage; } _M_first; union _M_rest; } _M_u; _M_index; }
//          libc++    { { union { { T __value; } __head; union __tail; } __data; __index; } __impl_;
//          }
// libstdc++ keeps a T that has a destructor in an `__aligned_membuf<T>`. The index of a variant
// with no value is all ones.

#include "plugin/runtime/variants.h"

#include <algorithm>
#include <bit>
#include "plugin/runtime/containers.h"

namespace tensorpeek {
namespace {

TypePtr without_membuf(const TypePtr& type) {
  return type->family() == "__gnu_cxx::__aligned_membuf" ? type->template_argument(0) : type;
}

}  // namespace

bool is_variant(const Type& type) { return type.family() == "std::variant"; }

Result<Object> alternative_of(const Object& variant, std::optional<int64_t> expected) {
  const Object whole = TRY(variant.alive());
  const Object inside = any_member(whole, {"__impl_", "__impl"}).value_or(whole);
  const Object tag = TRY(any_member(inside, {"_M_index", "__index"}));
  const int64_t index = TRY(tag.integer());
  if (index < 0 || std::countr_one<uint64_t>(index) == 8 * tag.type().size())
    return fail("the variant holds no value");
  if (expected && index != *expected)
    return fail("the variant holds its alternative {}, and not {}", index, *expected);

  Object rest = TRY(any_member(inside, {"_M_u", "__data"}));
  for (int64_t i = 0; i < index; ++i) rest = TRY(any_member(rest, {"_M_rest", "__tail"}));
  const Object storage = TRY(any_member(rest, {"_M_first._M_storage", "__head.__value"}));
  const TypePtr type = without_membuf(storage.value().type);
  if (!type) return fail("the debug information does not show what the variant holds");
  return storage.part(0, type);
}

bool is_pair(const Type& type) { return type.family() == "std::pair"; }

bool is_tuple(const Type& type) { return type.family() == "std::tuple" || is_pair(type); }

int64_t tuple_size(const Type& type) {
  if (is_pair(type)) return 2;
  // LLDB calls each tuple of g++'s `std::tuple<>`, so the leaves are counted.
  if (type.family() == "std::_Head_base" || type.family() == "std::__tuple_leaf") return 1;
  int64_t size = 0;
  for (const Field& field : type.fields()) size += tuple_size(*field.type);
  return size;
}

Result<int64_t> checked_index(int64_t index, int64_t size) {
  if (index >= -size && index < size) return index < 0 ? index + size : index;
  return fail("index {} is out of range: the container {}", index,
              size == 0 ? "is empty" : fmt::format("takes {} to {}", -size, size - 1));
}

Result<Object> tuple_at(const Object& tuple, int64_t index) {
  if (tuple.type().size() == 0)
    return fail("the debug information lacks the tuple's members: compile with -fstandalone-debug");
  index = TRY(checked_index(index, tuple_size(tuple.type())));
  if (is_pair(tuple.type())) return tuple.member(index == 0 ? "first" : "second");
  return tuple_element(tuple, index);
}

std::vector<TypePtr> held_types(const Type& type) {
  std::vector<TypePtr> types;
  for (const Field& field : type.fields()) {
    // The library's own classes have names that start with an underscore.
    if (field.name.empty() || field.type->family().starts_with("std::_")) {
      std::ranges::copy(held_types(*field.type), std::back_inserter(types));
    } else {
      types.push_back(without_membuf(field.type));
    }
  }
  return types;
}

}  // namespace tensorpeek
