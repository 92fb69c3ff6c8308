// Looks up attributes in the order that `object.__getattribute__` does. Wherever that would run
// code, as for a property, the lookup fails.
#pragma once

#include "plugin/runtime/cpython/objects.h"

namespace tensorpeek {

/// Fails if the class has a `__getattribute__` of its own.
Result<void> check_ordinary_lookup(const Python& python, const PythonClass& type);

/// Returns 0 if the object stores no such attribute, in which case Python would try `__getattr__`.
Result<Address> stored_attribute(const Python& python, Address object, std::string_view name);

/// Returns the entries of the object's `__dict__` and `__slots__`, less those that a property
/// hides.
Result<PythonEntries> stored_attributes(const Python& python, Address object);

/// Returns the class, or the first of its bases, that has an attribute of this name. It may be
/// null.
Result<const PythonClass*> defining_class(const Python& python, const PythonClass& type,
                                          std::string_view name);

/// Says where the class's method of this name was defined: `MODULE.CLASS` for one in Python, and
/// the name of its class for one in C. It is empty if there is none, or if a built-in class hides
/// it.
Result<std::string> method_origin(const Python& python, const PythonClass& type,
                                  std::string_view name);

}  // namespace tensorpeek
