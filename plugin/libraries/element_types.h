// From the program's types to dtypes.
#pragma once

#include "formatter/array/dtype.h"
#include "plugin/target/type.h"

namespace tensorpeek {

/// The dtype of elements of this type, such as `float`, `__half` or `std::complex<double>`, or
/// null.
const DType* dtype_of(const Type& type);

/// The same, with an error that names the type if it is not a number.
Result<const DType*> element_dtype(const TypePtr& element);

}  // namespace tensorpeek
