// Decodes the standard containers and smart pointers for all commands and readers. Printing them is
// left to the debugger.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

/// Describes elements that are contiguous in memory.
struct Sequence {
  Object first;
  int64_t size;

  /// A negative index counts from the end.
  Result<Object> at(int64_t index) const;
  int64_t byte_count() const;
};

/// Returns true for a C array, `std::array`, `std::vector`, `std::span` or `c10::ArrayRef`.
bool is_sequence(const Type& type);

/// Returns true for a C array or `std::array`, which holds its elements inline.
bool is_fixed_array(const Type& type);

/// Returns true for a flexible array member, or a variable-length array that LLDB cannot measure.
bool has_unknown_bounds(const Type& type);
Failure unknown_bounds();

Result<Sequence> as_sequence(const Object& container);

/// Returns the elements from the pointer `begin` up to, but not including, `end`.
Result<Sequence> sequence_between(const Object& begin, const Object& end);

/// Returns the first `size` elements that a pointer points to.
Result<Sequence> sequence_at(const Object& pointer, int64_t size);

Result<Object> tuple_element(const Object& tuple, size_t index);

/// Returns the first of the members that exists. Their names vary between libraries and releases.
Result<Object> any_member(const Object& object, std::initializer_list<std::string_view> paths);

bool is_smart_pointer(const Type& type);

/// Returns the raw pointer in a `unique_ptr`, `shared_ptr` or `thrust::device_ptr`. Any other
/// object is returned unchanged.
Result<Object> unwrap_pointer(const Object& object);

}  // namespace tensorpeek
