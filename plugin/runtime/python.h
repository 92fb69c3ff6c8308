// The class of a CPython object. This needs neither symbols nor debug information.
#pragma once

#include "plugin/runtime/rtti.h"

namespace tensorpeek {

/// Where an object's own members start.
inline constexpr int64_t python_header_bytes = 16;

/// A class written in C has its module in its name: `numpy.ndarray`.
Result<std::string> python_class_name(const Program& program, Address type);

Result<DynamicClass> python_class(const Program& program, Address object);

}  // namespace tensorpeek
