// Standard containers and smart pointers, decoded in this one place. The debugger's own printers
// show them; commands and readers look inside.
#pragma once

#include <optional>

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Elements that lie side by side.
struct Sequence {
  Object first;
  int64_t size;

  /// A negative index counts from the end.
  Result<Object> at(int64_t index) const;
};

/// Whether it is a C array, `std::array`, `std::vector`, `std::span` or `c10::ArrayRef`.
bool is_sequence(const Type& type);

/// Whether it is a C array or `std::array`, whose elements are inside it.
bool is_fixed_array(const Type& type);

/// Whether it is a flexible array member, or an array of variable length that LLDB cannot measure.
bool has_unknown_bounds(const Type& type);
Error unknown_bounds();

Result<Sequence> as_sequence(const Object& container);

/// The elements from one pointer up to another.
Result<Sequence> sequence_between(const Object& begin, const Object& end);

/// The first `size` elements at a pointer.
Result<Sequence> sequence_at(const Object& pointer, int64_t size);

Result<Object> tuple_element(const Object& tuple, size_t index);

/// The elements of a sequence of integers that has one for each axis, such as a shape.
Result<std::vector<int64_t>> integers_of(const Sequence& sequence);

/// The first of the members that exists: libraries rename theirs.
Result<Object> any_member(const Object& object, std::initializer_list<std::string_view> paths);

/// Where the elements of a sequence, pointer or smart pointer lie.
struct Storage {
  TypePtr element;    // the innermost, for arrays of arrays
  Descriptor tensor;  // with no dtype and no layout
};

Result<Storage> storage_of(const Sequence& sequence);
Result<Storage> storage_of(const Object& object);

/// A tensor of the numbers in a sequence, pointer or smart pointer.
Result<Descriptor> stored_in(const Storage& storage, Layout layout);
Result<Descriptor> stored_in(const Object& object, Layout layout);

bool is_smart_pointer(const Type& type);

/// The raw pointer in a `unique_ptr`, `shared_ptr` or `thrust::device_ptr`; otherwise the object.
Result<Object> unwrap_pointer(const Object& object);

}  // namespace tensorpeek
