// Looks inside type-erased values, such as an IValue or a PyObject, whose content is known only at
// run time. Commands use this; printing such a value is left to the debugger.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

/// Returns true for a `PyObject*`, or for a pybind11 handle to one.
bool is_python_handle(const Type& type);

bool is_ivalue(const Type& type);

bool is_type_erased(const Type& type);

/// Returns the tensor inside a type-erased value, or an error that says what it holds instead. Any
/// other object is returned unchanged.
Result<Object> unwrap_type_erased(const Object& object);

}  // namespace tensorpeek
