// Arrays that carry their own bounds and strides: Fortran's, as GDB describes them.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The validated descriptor. The first index is the first axis.
Result<Descriptor> describe_strided_array(const Object& array);

/// Our indices start at 0, so the header gives the program's own, as in `bounds=(-1:1,1:2)`.
void mark_bounds(Descriptor& tensor, const std::vector<int64_t>& lower_bounds);

}  // namespace tensorpeek
