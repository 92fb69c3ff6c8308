// Translates LLDB's values into the core's.
#pragma once

#include <lldb/API/SBFrame.h>
#include <lldb/API/SBValue.h>

#include <string_view>

#include "plugin/lldb/api.h"
#include "plugin/lldb/types.h"
#include "plugin/target/debugger.h"

namespace tensorpeek {

/// `path` is the expression that reached the value. If it is empty, LLDB is asked for it.
Value to_value(lldb::SBValue value, std::string_view path = {});

/// Returns the value as the program has it, with no formatter and no dynamic type.
lldb::SBValue raw_value(lldb::SBValue value);

/// Returns the raw value, but with its dynamic type if only that type can be a tensor.
lldb::SBValue shown_value(lldb::SBValue value);

std::string expression_path(lldb::SBValue& value);

/// Returns the value's own frame, or the selected one for the result of an expression.
lldb::SBFrame frame_of(lldb::SBValue& value);

}  // namespace tensorpeek
