// GDB's own call stack, which tells what GDB does not: why it has called a printer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tensorpeek {

/// The addresses of the nearest functions, innermost first.
std::vector<uint64_t> calling_functions();

/// The strings that the nearest frames point to. The command that GDB is running is among them.
std::vector<std::string> texts_of_callers();

}  // namespace tensorpeek
