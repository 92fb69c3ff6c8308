// Detects freed memory by reading the data structures of glibc's allocator.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Returns true if the address is in a malloc chunk that is on one of glibc's free lists.
bool is_free_in_glibc(const Program& program, Address address);

}  // namespace tensorpeek
