#pragma once

#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

/// Appends a chunk that starts at `flat_index` to a table, with digits that read back exactly.
void append_csv(std::string& out, const Numbers& numbers, int64_t flat_index, int64_t columns);

}  // namespace tensorpeek
