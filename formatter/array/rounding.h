// These functions do arithmetic as a dtype would, on elements that are held in wider numbers.
#pragma once

#include "formatter/array/dtype.h"

namespace tensorpeek {

/// Returns the nearest value of a floating dtype, or of a complex dtype's parts, with ties to even.
/// A value that rounds to outside the dtype's range gives infinity, or NaN if the dtype has none.
double rounded_to(const DType& dtype, double value);

/// Returns the dtype in which to compute with these elements. Neither PyTorch nor NumPy can add
/// float8 values, so those are computed in float32.
const DType& arithmetic_dtype(const DType& stored);

/// Adds two elements. Floats round to their arithmetic dtype, integers wrap, and bools are or-ed.
Element sum(const DType& dtype, const Element& a, const Element& b);

}  // namespace tensorpeek
