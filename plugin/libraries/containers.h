// Standard containers and smart pointers, decoded in this one place. The debugger's own printers
// show them; commands and readers look inside.
#pragma once

#include <optional>

#include "plugin/core/object.h"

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

Result<Sequence> as_sequence(const Object& object);

/// The raw pointer in a `unique_ptr`, `shared_ptr` or `thrust::device_ptr`; otherwise the object.
Result<Object> unwrap_pointer(const Object& object);

}  // namespace tensorpeek
