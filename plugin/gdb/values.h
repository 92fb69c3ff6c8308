// Translates a gdb.Value into the core's Value.
#pragma once

#include "plugin/gdb/api.h"

namespace tensorpeek {

/// `is_saved` says that the value is a copy that GDB took before the program last resumed. This may
/// raise a gdb.error.
Value to_value(const Py& value, bool is_saved = false);

/// Whether two values, or what they refer to, have the same type and address.
bool is_same_object(const Py& first, const Py& second);

}  // namespace tensorpeek
