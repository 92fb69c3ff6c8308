// Lets a script see what the core learns from GDB. The fuzzers record real programs in this way.
#pragma once

#include "plugin/gdb/api.h"

namespace tensorpeek {

/// Runs a command, and passes each answer of `evaluate`, `find_type`, `find_symbol` and `read` to
/// the observer's method of that name. The program is presented as a new core file, so that no read
/// bypasses GDB.
void run_observed(const Py& observer, std::string_view command, std::string_view line);

/// Returns the target, the fields and the first two template arguments of a gdb.Type.
Py parts_of_type(const Py& type);

}  // namespace tensorpeek
