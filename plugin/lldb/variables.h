// LLDB shows every variable of a frame as if it had a value.
#pragma once

#include <lldb/API/SBValue.h>

#include <string_view>

#include "plugin/core/debugger.h"

namespace tensorpeek {

/// Of the variable that the value is, or else of the one that `path` starts with.
Value::Life life_in_frame(lldb::SBValue& value, std::string_view path);

}  // namespace tensorpeek
