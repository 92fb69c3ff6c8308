// A local variable is in scope, and may hold what an earlier turn of a loop left, before it has
// been constructed. Debug information gives only the line of its name, so the source gives the
// rest.
#pragma once

#include <optional>
#include <string>

namespace tensorpeek {

/// Whether a frame on line `here` has yet to finish the declaration that is on line `declared`.
/// Nothing if that depends on where in the line it is: the line has more code, or is not at hand.
std::optional<bool> is_declaration_pending(const std::string& source_file, int declared, int here);

}  // namespace tensorpeek
