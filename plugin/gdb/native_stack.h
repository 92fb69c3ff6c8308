// Inspects GDB's own call stack, because GDB does not say why it has called a printer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tensorpeek {

/// Returns the addresses of the nearest functions, innermost first.
std::vector<uint64_t> calling_functions();

/// Returns the strings that the nearest frames point to. The command that GDB is running is among
/// them.
std::vector<std::string> texts_of_callers();

}  // namespace tensorpeek
