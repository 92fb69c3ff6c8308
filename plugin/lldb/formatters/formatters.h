#pragma once

#include <lldb/API/SBDebugger.h>

namespace tensorpeek {

/// Each library is switched by a category named `tensorpeek-LIBRARY`. Children need Python.
void add_formatters(lldb::SBDebugger& debugger, bool with_children);

/// Makes LLDB, and an IDE that it serves, drop the summaries and matches that they have cached.
void refresh_formatters(lldb::SBDebugger& debugger);

}  // namespace tensorpeek
