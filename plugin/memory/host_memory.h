#pragma once

#include <span>
#include <vector>

#include "plugin/core/program.h"
#include "plugin/memory/piece.h"

namespace tensorpeek {

/// Reads the program's own memory, directly where it can. Gives the pages that it could not read.
std::vector<Hole> read_host_memory(const Program& program, std::span<const Piece> pieces);

/// Whether reads go straight to the process, so that each costs microseconds.
bool is_read_directly(const Program& program);

/// The debugger's answer, remembered while it holds.
std::optional<Region> region_at(const Program& program, Address address);

}  // namespace tensorpeek
