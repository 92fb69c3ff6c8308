// A safetensors file holds the length of a JSON header in 8 bytes, the header, and the elements.
#pragma once

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

/// Returns the header of a file with one tensor, or nothing if the format lacks the dtype.
std::optional<std::string> safetensors_header(const DType& dtype, const Shape& shape,
                                              const std::string& key);

}  // namespace tensorpeek
