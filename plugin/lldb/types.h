#pragma once

#include <lldb/API/SBType.h>

#include "plugin/target/type.h"

namespace tensorpeek {

/// Translates a type, dropping typedefs and qualifiers. Unless `trusts_bounds` is set, the type and
/// its pointees have no size if they are arrays.
TypePtr to_type(lldb::SBType type, bool trusts_bounds = true);

}  // namespace tensorpeek
