#pragma once

#include <lldb/API/SBType.h>

#include "plugin/target/type.h"

namespace tensorpeek {

/// Without typedefs and qualifiers. Unless `trusts_bounds`, the arrays that it is or leads to by
/// pointers have no size.
TypePtr to_type(lldb::SBType type, bool trusts_bounds = true);

}  // namespace tensorpeek
