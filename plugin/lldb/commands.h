#pragma once

#include <lldb/API/SBDebugger.h>

namespace tensorpeek {

/// With Python, a command gets its line as typed, and can complete its words.
void add_commands(lldb::SBDebugger& debugger, bool with_python);

}  // namespace tensorpeek
