// Reads arrays that carry their own bounds and strides, which is how GDB describes Fortran's.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The first axis is the array's first index. The result is for `numbers_in`.
Result<Descriptor> describe_strided_array(const Object& array);

/// Adds the program's own bounds to the header, as in `bounds=(-1:1,1:2)`, because tensorpeek's
/// indices always start at 0.
void mark_bounds(Descriptor& tensor, const std::vector<int64_t>& lower_bounds);

}  // namespace tensorpeek
