#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The source for rows of `length` elements of `element_bytes`, which are allocated one by one in
/// host memory. Its offsets count through the rows as if they lay end to end. A tensor may have a
/// smaller dtype, if its size divides that of an element.
SourcePtr separate_rows(std::vector<Address> rows, int64_t length, int64_t element_bytes);

}  // namespace tensorpeek
