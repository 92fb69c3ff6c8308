// Searching the program's writable memory for a few words, such as the addresses of vtables.
#pragma once

#include <functional>
#include <span>

#include "plugin/target/memory/read_request.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// Is told where a word may be, and must check. Gives memory that need not be searched, if any.
using CandidateVisitor = std::function<AddressRange(Address)>;

/// Gives the number of bytes that could not be read. Shows progress, and fails at Ctrl-C.
Result<int64_t> scan_memory(const Program& program, std::span<const uint64_t> wanted,
                            const CandidateVisitor& on_candidate);

}  // namespace tensorpeek
