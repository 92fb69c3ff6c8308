// Optimised code may hold a variable in pieces. Where the last ones are missing, Clang leaves them
// out of the debug information, and GDB puts zeros in their place.
#pragma once

#include "plugin/target/value.h"

namespace tensorpeek {

/// Returns what GDB says of the location of a variable of the selected frame.
std::string location_of(const std::string& variable, Address pc);

/// Returns true if the value is held in pieces, and ends in zeros that may be GDB's.
bool may_lack_last_piece(const Value& value);

/// Returns true if the pieces of a variable of the selected frame end before its members do.
bool lacks_last_piece(const std::string& variable, const Type& type, Address pc);

}  // namespace tensorpeek
