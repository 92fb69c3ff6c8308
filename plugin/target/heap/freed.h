// Memory that the program has given back. Only signs that are certain count, so some freed memory
// goes unnoticed, and no live memory is ever taken for freed.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Whether AddressSanitizer, or else glibc's allocator, marks this address as free.
bool is_freed(const Program& program, Address address);

/// Gives a validated tensor an `no_values_reason` if its first element is in freed memory.
Descriptor with_storage_checked(const Program& program, Descriptor tensor);

}  // namespace tensorpeek
