// Disassembles the code of a gdb.Frame, in the AT&T syntax that the core parses.
#pragma once

#include "plugin/gdb/api.h"
#include "plugin/target/frame.h"

namespace tensorpeek {

/// Returns nothing if the memory cannot be read.
std::vector<AssemblyLine> disassemble(const Py& frame, Address address, int count);

/// Returns all the address ranges of the function that holds the address.
std::vector<AssemblyLine> disassemble_function_at(const Py& frame, Address address);

}  // namespace tensorpeek
