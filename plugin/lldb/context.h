// LLDB does not tell a summary where it will be shown. This works it out from the latest print
// command and from the native stack, neither of which is documented: the tests run on each version.
#pragma once

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBValue.h>

#include "plugin/lldb/state.h"
#include "plugin/views/display.h"

namespace tensorpeek {

/// Starts noting what `p`, `v` and their like ask for.
void watch_print_commands(lldb::SBDebugger& debugger);

struct Context {
  Form form = Form::one_line;
  std::string expression;  // that the value is the result of, if known
};

/// Nothing if the summary was only called to measure the stack, and should write nothing.
std::optional<Context> context_of(lldb::SBValue& value, const LldbState& state);

}  // namespace tensorpeek
