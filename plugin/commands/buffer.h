// Pointers, addresses and containers as tensors.
#pragma once

#include "plugin/commands/arguments.h"
#include "plugin/core/descriptor.h"
#include "plugin/core/object.h"

namespace tensorpeek {

/// Applies `--shape`, `--dtype`, `--strides` and `--device`. A container needs none of them.
Result<Descriptor> describe_buffer(const Object& object, const Arguments& arguments);

}  // namespace tensorpeek
