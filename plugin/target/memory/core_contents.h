// Reads a core file's segments from the file itself. GDB takes several times as long for each read.
#pragma once

#include "plugin/target/memory/read_request.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// Returns false where the debugger must be asked instead.
bool read_from_core_file(const Program& program, const ReadRequest& request);

}  // namespace tensorpeek
