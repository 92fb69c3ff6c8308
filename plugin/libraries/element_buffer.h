// Helps the readers of libraries that keep elements in a pointer, an array or a standard container.
#pragma once

#include "plugin/runtime/containers.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Locates the elements of a sequence, a pointer or a smart pointer.
struct ElementBuffer {
  TypePtr element;                    // the innermost type, for arrays of arrays
  Address data;                       // an offset into `held`, if that is set
  std::shared_ptr<const Bytes> held;  // for an array that is not in the program's memory
  std::optional<int64_t> size;        // in bytes, where the type gives it

  SourcePtr source() const;
};

Result<ElementBuffer> buffer_of(const Sequence& sequence);
Result<ElementBuffer> buffer_of(const Object& object);

/// Starts the descriptor of an array of this type, with a dtype or else with an `element`. It fails
/// for a type that cannot have numbers in it, such as a pointer.
Result<Descriptor> array_of(const TypePtr& element);

/// Describes a tensor whose elements are in the buffer, and are as `array_of` takes them.
Result<Descriptor> stored_in(const ElementBuffer& buffer, Layout layout);
Result<Descriptor> stored_in(const Object& object, Layout layout);

/// Reads a sequence that has one integer for each axis, such as a shape.
Result<std::vector<int64_t>> integers_of(const Sequence& sequence);

}  // namespace tensorpeek
