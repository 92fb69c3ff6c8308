// Finds the class of a CPython object. This needs neither symbols nor debug information.
#pragma once

#include "plugin/runtime/rtti.h"

namespace tensorpeek {

/// An object's own members start at this offset, after the PyObject header.
inline constexpr int64_t python_header_bytes = 16;

/// Returns the name of a class. For one written in C it includes the module, as in `numpy.ndarray`.
Result<std::string> python_class_name(const Program& program, Address type);

Result<DynamicClass> python_class(const Program& program, Address object);

}  // namespace tensorpeek
