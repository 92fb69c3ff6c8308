// Maps the program's types to dtypes.
#pragma once

#include "formatter/array/dtype.h"
#include "plugin/target/type.h"

namespace tensorpeek {

/// Returns the dtype for a type such as `float`, `__half` or `std::complex<double>`, or null if the
/// type is not a number.
const DType* dtype_of(const Type& type);

/// Works like `dtype_of`, but fails with an error that names the type if it is not a number.
Result<const DType*> element_dtype(const TypePtr& element);

}  // namespace tensorpeek
