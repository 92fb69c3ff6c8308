#pragma once

#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

/// Appends a chunk that starts at `position` in a table of this many columns. The digits read back.
void append_csv(std::string& out, const Numbers& numbers, int64_t position, int64_t columns);

}  // namespace tensorpeek
