// Decodes the standard containers and smart pointers for all commands and readers. Printing them is
// left to the debugger.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

/// Describes the elements of a container. They are contiguous, unless it has `blocks`.
struct Sequence {
  /// A deque keeps its elements in blocks of one length, and has a table of their addresses.
  struct Blocks {
    Address table;
    int64_t length;
    int64_t skipped;  // the unused places at the start of the first block
  };

  Object first;
  int64_t size;
  std::optional<Blocks> blocks;

  /// A negative index counts from the end.
  Result<Object> at(int64_t index) const;
  int64_t byte_count() const;
};

/// Describes a `std::vector<bool>`. Its first element is the lowest bit of the first byte.
struct Bits {
  Address data;
  int64_t size;
};

/// Returns true for a C array, `std::array`, `vector`, `span`, `valarray` or `deque`, a
/// `c10::ArrayRef`, a `pcl::PointCloud`, and Rust's `Vec` and slices.
bool is_sequence(const Type& type);

/// Returns the type of a sequence's elements, or null if the debug information lacks it.
TypePtr element_type_of(const Type& sequence);

/// Returns the type of the elements inside any depth of sequences, or the type itself.
TypePtr innermost_type(TypePtr type);

bool is_deque(const Type& type);
bool is_rust_vector(const Type& type);

/// A `std::vector<bool>` is not a sequence, because its elements are not objects.
bool is_bit_vector(const Type& type);
Result<Bits> as_bits(const Object& container);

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
