// Detects memory that the program has freed. Only strong evidence counts, so that live memory is
// not reported as freed, and some freed memory therefore goes unnoticed.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Returns true if AddressSanitizer, or without it glibc's allocator, marks the address as free.
bool is_freed(const Program& program, Address address);

}  // namespace tensorpeek
