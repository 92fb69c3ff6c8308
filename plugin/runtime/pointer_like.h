// Dereferences pointer-like objects (smart pointers, optionals and iterators) without calling their
// `*` or `->`.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

bool is_evalue(const Type& type);

/// Returns true for a holder of at most one value, which it stands for: an optional, a variant, or
/// ExecuTorch's EValue.
bool is_optional(const Type& type);
/// Returns true if the debug information describes the optional's flag and value.
bool has_optional_members(const Object& optional);

/// Returns true for a smart pointer to a single object, as opposed to an array.
bool owns_one_object(const Type& type);

/// Returns the object that a pointer, smart pointer, optional, vector iterator or
/// `torch::nn::ModuleHolder` refers to.
Result<Object> pointee(const Object& pointer_like);

}  // namespace tensorpeek
