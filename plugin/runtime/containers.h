// Standard containers and smart pointers, decoded in this one place. The debugger's own printers
// show them; commands and readers look inside.
#pragma once

#include <optional>

#include "plugin/target/object.h"

namespace tensorpeek {

/// Elements that lie side by side.
struct Sequence {
  Object first;
  int64_t size;

  /// A negative index counts from the end.
  Result<Object> at(int64_t index) const;
  int64_t byte_count() const;
};

/// Whether it is a C array, `std::array`, `std::vector`, `std::span` or `c10::ArrayRef`.
bool is_sequence(const Type& type);

/// Whether it is a C array or `std::array`, whose elements are inside it.
bool is_fixed_array(const Type& type);

/// Whether it is a flexible array member, or an array of variable length that LLDB cannot measure.
bool has_unknown_bounds(const Type& type);
Failure unknown_bounds();

Result<Sequence> as_sequence(const Object& container);

/// The elements from one pointer up to another.
Result<Sequence> sequence_between(const Object& begin, const Object& end);

/// The first `size` elements at a pointer.
Result<Sequence> sequence_at(const Object& pointer, int64_t size);

Result<Object> tuple_element(const Object& tuple, size_t index);

/// The first of the members that exists: libraries rename theirs.
Result<Object> any_member(const Object& object, std::initializer_list<std::string_view> paths);

bool is_smart_pointer(const Type& type);

/// The raw pointer in a `unique_ptr`, `shared_ptr` or `thrust::device_ptr`; otherwise the object.
Result<Object> unwrap_pointer(const Object& object);

}  // namespace tensorpeek
