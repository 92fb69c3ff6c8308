// Finds the address and the bytes of a gdb.Value, without making GDB call into the program.
#pragma once

#include "plugin/gdb/api.h"

namespace tensorpeek {

std::optional<Address> address_of(const Py& value);
/// Returns GDB's own `address` of the value, or 0 if it has none.
Address address_or_zero(const Py& value);

Bytes bytes_of(const Py& value);

/// Whether GDB's copy of a struct, as in the history or a watchpoint, differs from the memory.
bool is_outdated(const Py& value);

/// Whether the value holds a pointer to something that the optimiser has removed. GDB gives 0 for
/// such a pointer.
bool has_synthetic_pointer(const Py& value);

}  // namespace tensorpeek
