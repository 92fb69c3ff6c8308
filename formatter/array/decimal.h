// These functions convert between a WideFloat and decimal text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formatter/array/wide_float.h"

namespace tensorpeek {

/// Parses what `parse_real` does, but keeps every 64-bit integer exact, however it is written, and
/// accepts numbers outside the range of a double.
std::optional<WideFloat> parse_wide_float(std::string_view text);

/// Formats a number as `%g` does, with at most this many significant digits. The number must be
/// within a factor of 2^100 of the range of a double.
std::string rounded_text(const WideFloat& value, int digits);

}  // namespace tensorpeek
