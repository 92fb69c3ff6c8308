// ggml's numbers for its types, which are stored in model files and so only grow.
#pragma once

#include "formatter/array/dtype.h"

namespace tensorpeek {

Result<const DType*> ggml_dtype(int number);

}  // namespace tensorpeek
