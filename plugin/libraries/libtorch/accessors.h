// libtorch's types that are not at::Tensor itself.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// A TensorAccessor, or one of its packed forms.
Result<Descriptor> read_accessor(const Object& accessor);

Result<Descriptor> read_optional(const Object& optional);

Result<Descriptor> read_int_array(const Object& array);

}  // namespace tensorpeek
