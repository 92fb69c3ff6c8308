// Answers questions about the address space from the facts that a host supplies. A debugger may
// answer a read with bytes that the program never stored, and only this file decides when it has.
#pragma once

#include "plugin/target/memory/read_request.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// Returns the debugger's answer, which is cached until the program resumes.
std::optional<Region> region_at(const Program& program, Address address);

/// Returns the regions that may hold the program's heaps and stacks.
std::vector<Region> searchable_regions(const Program& program);

/// Whether a core file lacks some of these bytes, so that the debugger would take them from another
/// file.
bool is_lost(const Program& program, const AddressRange& range);

/// Whether a read within one page gave only zeros, in a region that has no contents.
bool is_false_zeros(const Program& program, const ReadRequest& page);

}  // namespace tensorpeek
