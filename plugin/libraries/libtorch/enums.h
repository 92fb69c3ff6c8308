// libtorch's numbers for dtypes and devices. They are stored in saved models, so they only grow.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

Result<const DType*> torch_dtype(int scalar_type);

Result<Device> torch_device(int type, int index);

}  // namespace tensorpeek
