// Elementwise operations. They are lazy: only the elements that are asked for are ever computed.
#pragma once

#include "formatter/array/kernels/arithmetic.h"
#include "plugin/tensor/math/values.h"

namespace tensorpeek {

/// The operands are broadcast to one shape.
Result<Descriptor> elementwise(Operation operation, std::vector<Descriptor> operands);

/// Rounds to a floating dtype, or truncates to an integer one, as NumPy's `astype` does.
Result<Descriptor> cast(const Descriptor& tensor, const DType& dtype);

/// The dialect of what is computed from two tensors. Where theirs differ, so might their meanings.
const Dialect* common_dialect(const Descriptor& a, const Descriptor& b);

}  // namespace tensorpeek
