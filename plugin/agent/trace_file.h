// Appends to the trace that the debugger has started.
#pragma once

#include "plugin/agent/operation.h"

namespace tensorpeek::agent {

/// The line is written at once and whole, so that a crash loses nothing.
void write_trace_line(const Operation& operation);

}  // namespace tensorpeek::agent
