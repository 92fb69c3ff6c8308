#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Whether the address is in a chunk that glibc's `malloc` has on one of its free lists.
bool is_free_in_glibc(const Program& program, Address address);

}  // namespace tensorpeek
