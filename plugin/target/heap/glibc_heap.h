// Detects freed memory by reading the data structures of glibc's allocator.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Returns true if the address is in a malloc chunk that is on one of glibc's free lists.
bool is_free_in_glibc(const Program& program, Address address);

struct GlibcHeaps {
  std::vector<AddressRange> ranges;
  int64_t missing_bytes = 0;  // the size of those that cannot be found
};

/// Returns the memory from which `malloc` gives out small blocks, without asking for a memory map.
GlibcHeaps glibc_heaps(const Program& program);

}  // namespace tensorpeek
