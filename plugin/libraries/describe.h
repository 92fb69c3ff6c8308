// From a value of the program to a validated descriptor.
#pragma once

#include "plugin/libraries/registry.h"

namespace tensorpeek {

/// Takes a tensor, or a pointer to one.
Result<Descriptor> describe(const Object& object);

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor);

}  // namespace tensorpeek
