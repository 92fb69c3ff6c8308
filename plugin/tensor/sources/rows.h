#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The source for rows of `length` elements that are allocated one by one in host memory. Its
/// offsets count through the rows as if they lay end to end.
SourcePtr separate_rows(std::vector<Address> rows, int64_t length);

}  // namespace tensorpeek
