// Reads nested containers whose rows are separate allocations, such as a vector of vectors.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Returns true for a sequence that contains vectors or spans at any depth.
bool has_separate_rows(const Object& object);

/// Returns a validated descriptor. Fails if the containers at any one depth differ in size.
Result<Descriptor> describe_nested(const Object& object);

}  // namespace tensorpeek
