// Values that may hold anything, such as an IValue or a Python object: memory says what, where a
// wrapper's type does. The debugger's own printers show them; commands look inside.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

/// Whether it is a `PyObject*`, or pybind11's wrapper for one.
bool is_python_handle(const Type& type);

bool is_ivalue(const Type& type);

bool is_type_erased(const Type& type);

/// The tensor that such a value holds, or what it holds instead. Any other object is given back.
Result<Object> unwrap_type_erased(const Object& object);

}  // namespace tensorpeek
