// Decodes the floating types that are wider than a double.
#pragma once

#include "formatter/base/error.h"
#include "plugin/target/type.h"

namespace tensorpeek {

/// Rounds the number in 16 bytes. It fails if the number is beyond the range of a double, as an
/// infinity or a zero in its place would be wrong.
Result<double> nearest_double(const std::byte* bytes, WideFormat format);

}  // namespace tensorpeek
