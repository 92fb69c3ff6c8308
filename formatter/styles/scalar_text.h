#pragma once

#include <string>

#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

/// Formats an element with the shortest digits that read back.
std::string scalar_text(const Scalar& scalar, const DType& dtype);
std::string element_text(const Element& element, const DType& dtype);

}  // namespace tensorpeek
