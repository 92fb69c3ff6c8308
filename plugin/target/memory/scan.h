// Searching the program's writable memory for a few words, such as the addresses of vtables.
#pragma once

#include <functional>
#include <span>

#include "plugin/target/memory/read_request.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// Called with each candidate address. The callback must verify the match, and may return a range
/// for the search to skip.
using CandidateVisitor = std::function<AddressRange(Address)>;

/// Returns the number of bytes that could not be read. The search shows its progress, and fails if
/// the user presses Ctrl-C.
Result<int64_t> scan_memory(const Program& program, std::span<const uint64_t> wanted,
                            const CandidateVisitor& on_candidate);

}  // namespace tensorpeek
