// LLDB's values, as the core's.
#pragma once

#include <lldb/API/SBFrame.h>
#include <lldb/API/SBValue.h>

#include <string_view>

#include "plugin/lldb/api.h"
#include "plugin/lldb/types.h"
#include "plugin/target/debugger.h"

namespace tensorpeek {

/// `path` is how the user reached it; if empty, LLDB is asked.
Value to_value(lldb::SBValue value, std::string_view path = {});

/// The value as the program has it, with no formatter and no dynamic type.
lldb::SBValue raw_value(lldb::SBValue value);

/// The same, but with its dynamic type where only that can be a tensor.
lldb::SBValue shown_value(lldb::SBValue value);

std::string expression_path(lldb::SBValue& value);

/// Its own frame, or the selected one for the result of an expression.
lldb::SBFrame frame_of(lldb::SBValue& value);

}  // namespace tensorpeek
