#pragma once

#include "plugin/lldb/state.h"

namespace tensorpeek {

/// LLDB lets no plugin answer a part of an expression. So the first time that a person gives `p` a
/// tensor's method or operator, this names the command that needs no call into the program.
void hint_at_tensor_print(lldb::SBDebugger& debugger, std::string_view expression);

}  // namespace tensorpeek
