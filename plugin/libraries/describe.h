// Turns a value of the program into a validated descriptor, using the reader for its type.
#pragma once

#include "plugin/libraries/registry.h"

namespace tensorpeek {

/// `object` may be a tensor or a pointer to one.
Result<Descriptor> describe(const Object& object);

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor);

}  // namespace tensorpeek
