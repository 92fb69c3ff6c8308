// LLDB applies an ignore count and a condition before it runs a callback. The count would then be
// spent on hits at which the test is false, and a watch would not see every write. So the plugin
// borrows them when a command resumes the program, applies them after its test, and gives them back
// before a command that shows or changes them.
#pragma once

#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBWatchpoint.h>

#include "formatter/base/error.h"

namespace tensorpeek {

void intercept_filters(lldb::SBDebugger& debugger);

/// Says that the watchpoint belongs to the core's watch with this key.
void note_watchpoint(const lldb::SBTarget& target, int number, int key);

/// These are for a hit at which the test is true. They may be called only inside `entered`.
bool passes_filters(const lldb::SBBreakpoint& breakpoint);
Result<bool> passes_filters(const lldb::SBFrame& frame, lldb::SBWatchpoint& watchpoint);

}  // namespace tensorpeek
