// Appends to the trace that the debugger has started.
#pragma once

#include "plugin/agent/operation.h"

namespace tensorpeek::agent {

/// The line is written at once and whole, so that a crash loses nothing.
void write_trace_line(const Operation& operation);

/// Takes an operator whose outputs are views of its inputs. It writes a line only if they show a
/// traced result, in part or in another order.
void trace_views(Operation& operation);

}  // namespace tensorpeek::agent
