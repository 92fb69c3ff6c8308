// Turns an array of structs into a tensor of the numbers inside them.
#pragma once

#include "plugin/libraries/arrays/contents.h"

namespace tensorpeek {

/// Returns a validated descriptor. If the array has an `element`, the axes of that follow its own.
Result<Descriptor> numbers_in(const Program& program, Descriptor array);

/// The same for these contents of each element, which may be those of one member.
Result<Descriptor> numbers_in(const Program& program, Descriptor array, const Contents& contents);

}  // namespace tensorpeek
