// LLDB does not tell a summary where it will be shown. This works it out from the latest print
// command and from the native stack, neither of which is documented: the tests run on each version.
#pragma once

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBValue.h>

#include "plugin/lldb/state.h"
#include "plugin/views/display.h"

namespace tensorpeek {

/// Starts recording the expressions that `p`, `v` and similar commands are given.
void watch_print_commands(lldb::SBDebugger& debugger);

struct Context {
  Form form = Form::one_line;
  std::string expression;  // the expression that gave the value, if known
};

/// Returns nothing if the summary was called only to measure the stack, and should stay empty.
std::optional<Context> context_of(lldb::SBValue& value, const LldbState& state);

}  // namespace tensorpeek
