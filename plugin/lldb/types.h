#pragma once

#include <lldb/API/SBType.h>

#include "plugin/core/type.h"

namespace tensorpeek {

/// Without typedefs and qualifiers.
TypePtr to_type(lldb::SBType type);

}  // namespace tensorpeek
