// ggml's numbers for its types, which are stored in model files and so only grow.
#pragma once

#include "formatter/array/dtype.h"

namespace tensorpeek {

Result<const DType*> ggml_dtype(int number);

// These return null for a type that is not known.
const DType* find_ggml_dtype(int number);
const DType* find_ggml_dtype(std::string_view name);

}  // namespace tensorpeek
