// Objects that stand for one other object: what their `*` and `->` would give, without a call.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

bool is_optional(const Type& type);
/// Whether the debug information shows what is in an optional.
bool has_optional_members(const Object& optional);

/// Whether it is a smart pointer to one object, and not to an array.
bool owns_one_object(const Type& type);

/// What a pointer, smart pointer, optional, vector's iterator or module holder refers to.
Result<Object> pointee(const Object& wrapper);

}  // namespace tensorpeek
