// Decodes the floating types that are wider than a double.
#pragma once

#include "formatter/base/error.h"
#include "plugin/target/type.h"

namespace tensorpeek {

/// Rounds the number in 16 bytes. It fails if the number is beyond the range of a double, as an
/// infinity or a zero in its place would be wrong.
Result<double> nearest_double(const std::byte* bytes, WideFormat format);

/// Whether the 16 bytes can only be a float80, which settles the format of the others of its array.
bool is_surely_float80(const std::byte* bytes);

}  // namespace tensorpeek
