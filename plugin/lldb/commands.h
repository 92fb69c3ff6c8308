#pragma once

#include <lldb/API/SBDebugger.h>

namespace tensorpeek {

/// Whether tensorpeek_lldb.py has run. LLDB reports success for an import that has failed.
bool is_python_ready();

/// With Python, a command gets its line as typed, and can complete its words.
void add_commands(lldb::SBDebugger& debugger, bool with_python);

}  // namespace tensorpeek
