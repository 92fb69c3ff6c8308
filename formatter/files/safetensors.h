// The safetensors format: the length of a JSON header in 8 bytes, the header, and the elements.
#pragma once

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

/// What comes before the elements of one tensor. Nothing if the format lacks the dtype.
std::optional<std::string> safetensors_header(const DType& dtype, const Shape& shape,
                                              const std::string& key);

}  // namespace tensorpeek
