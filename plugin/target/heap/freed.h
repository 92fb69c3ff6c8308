// Memory that the program has given back. Only signs that are certain count, so some freed memory
// goes unnoticed, and no live memory is ever taken for freed.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Whether AddressSanitizer, or else glibc's allocator, marks this address as free.
bool is_freed(const Program& program, Address address);

}  // namespace tensorpeek
