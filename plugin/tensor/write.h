// Changes the elements of a tensor in the program. Nothing else in tensorpeek does.
#pragma once

#include "plugin/tensor/source.h"

namespace tensorpeek {

/// `value` is broadcast to the tensor's shape, and rounded to its dtype if that is floating. All
/// that can be checked is checked before the first byte is written.
Result<void> write_elements(const ReadContext& context, const Descriptor& tensor,
                            const Descriptor& value);

}  // namespace tensorpeek
