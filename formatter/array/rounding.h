// Arithmetic as a dtype would do it, on elements that are held in wider numbers.
#pragma once

#include "formatter/array/dtype.h"

namespace tensorpeek {

/// The nearest value of a floating dtype, or of the parts of a complex one. Dtypes narrower than 16
/// bits have no arithmetic of their own, and round as float32.
double rounded_to(const DType& dtype, double value);

/// Floats round, integers wrap around, and bools are or-ed.
Element sum(const DType& dtype, const Element& a, const Element& b);

}  // namespace tensorpeek
