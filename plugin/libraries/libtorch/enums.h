// Decodes libtorch's numbers for dtypes and devices.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

Result<const DType*> torch_dtype(int scalar_type);

Result<Device> torch_device(int type, int index);

}  // namespace tensorpeek
