// Containers whose rows are allocated one by one, such as a vector of vectors.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Whether it is a sequence with vectors or spans inside it, at any depth.
bool has_separate_rows(const Object& object);

/// The validated descriptor. The containers at each depth must have one size.
Result<Descriptor> describe_nested(const Object& object);

}  // namespace tensorpeek
