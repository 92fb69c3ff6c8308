#pragma once

#include <lldb/API/SBDebugger.h>

#include "plugin/commands/session.h"
#include "plugin/lldb/lldb_debugger.h"

namespace tensorpeek {

/// Whether tensorpeek_lldb.py has run. LLDB reports success for an import that has failed.
bool is_python_ready();

/// For these two, an invalid frame stands for the selected one.
LldbDebugger in_frame_or_selected(lldb::SBDebugger& debugger, const lldb::SBFrame& frame);
Result<Reply> run_tensor_command(lldb::SBDebugger& debugger, const lldb::SBFrame& frame,
                                 std::string_view name, std::string_view line);

/// With Python, a command gets its line as typed, and can complete its words.
void add_commands(lldb::SBDebugger& debugger, bool with_python);

}  // namespace tensorpeek
