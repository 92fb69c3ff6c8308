// Decodes libtorch's numbers for dtypes and devices.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

Result<const DType*> torch_dtype(int scalar_type);

/// Gives a dense tensor of `float4_e2m1fn_x2` a last axis for the two floats of each element. The
/// methods that count axes or elements are then refused, as they would disagree with libtorch's.
Result<void> unpack_pairs(Descriptor& tensor);

Result<Device> torch_device(int type, int index);

}  // namespace tensorpeek
