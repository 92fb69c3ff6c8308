#pragma once

#include <string>
#include <string_view>

#include "formatter/base/error.h"

namespace tensorpeek {

/// Compresses bytes into a zlib stream, for speed more than for size.
Result<std::string> deflated(std::string_view bytes);

}  // namespace tensorpeek
