#pragma once

#include <string>
#include <string_view>

#include "formatter/base/error.h"

namespace tensorpeek {

/// What the compressor looks for. Runs of one byte are much quicker to find, and are most of what
/// repeats in the filtered rows of a picture.
enum class Repeats : uint8_t { strings, runs };

/// Compresses bytes into a zlib stream, for speed more than for size.
Result<std::string> deflated(std::string_view bytes, Repeats repeats = Repeats::strings);

}  // namespace tensorpeek
