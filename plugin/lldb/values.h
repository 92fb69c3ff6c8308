// LLDB's values and types, as the core's.
#pragma once

#include <lldb/API/SBFrame.h>
#include <lldb/API/SBType.h>
#include <lldb/API/SBValue.h>

#include <string_view>

#include "plugin/core/debugger.h"

namespace tensorpeek {

TypePtr to_type(lldb::SBType type);

/// `path` is how the user reached it; if empty, LLDB is asked.
Value to_value(lldb::SBValue value, std::string_view path = {});

/// The value as the program has it, with no formatter and no dynamic type.
lldb::SBValue raw_value(lldb::SBValue value);

/// The same, but with its dynamic type where only that can be a tensor.
lldb::SBValue shown_value(lldb::SBValue value);

std::string expression_path(lldb::SBValue& value);

/// Its own frame, or the selected one for the result of an expression.
lldb::SBFrame frame_of(lldb::SBValue& value);

/// LLDB gives null for an empty string.
inline std::string_view text_of(const char* text) { return text == nullptr ? "" : text; }

/// The name, without its directory, of the file of a line, a declaration or a module.
std::string_view file_of(const auto& place) { return text_of(place.GetFileSpec().GetFilename()); }

}  // namespace tensorpeek
