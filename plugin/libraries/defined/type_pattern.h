// Matches the name in a definition, such as `demo::Tile<float, *, 4>`, with the names of types.
#pragma once

#include <optional>
#include <string>

#include "formatter/base/error.h"

namespace tensorpeek {

/// Returns the pattern in one spelling, with typedefs such as `int64_t` resolved, or nothing if the
/// text is not a class's name with optional template arguments.
std::optional<std::string> parse_type_pattern(std::string_view text);

/// Returns 0 if the type does not match, and otherwise a number that grows with each argument that
/// the pattern states. A type also matches if `check_comparable` fails for it, but less well.
int closeness(std::string_view pattern, std::string_view type_name);

/// Fails if one name gives an enumerator where the other gives a number, as the debuggers differ.
Result<void> check_comparable(std::string_view pattern, std::string_view type_name);

}  // namespace tensorpeek
