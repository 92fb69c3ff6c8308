// Reads the libtorch types other than at::Tensor: accessors, optional tensors and IntArrayRef.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Reads a TensorAccessor or a GenericPackedTensorAccessor.
Result<Descriptor> read_accessor(const Object& accessor);

Result<Descriptor> read_optional(const Object& optional);

Result<Descriptor> read_int_array(const Object& array);

}  // namespace tensorpeek
