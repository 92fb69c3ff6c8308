// Turns a value of the program into a validated descriptor, using the reader for its type.
#pragma once

#include "plugin/libraries/registry.h"

namespace tensorpeek {

/// `object` may be a tensor or a pointer to one.
Result<Descriptor> describe(const Object& object);

/// Gives what the reader found. That is not validated, and its elements may be structs.
Result<Descriptor> read_with_library(const Object& object);

/// Returns true if the elements are inside the debugger's copy of the value, as for a fixed-size
/// matrix.
bool is_self_contained(const Descriptor& tensor);

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor);

}  // namespace tensorpeek
