// Reads a std::string by offset, because the debug information often omits its members.
#pragma once

#include <string>

#include "plugin/target/object.h"

namespace tensorpeek {

/// Each returns the first `limit` characters, which are not yet safe to show.
Result<std::string> read_libstdcxx_string(const Object& string, size_t limit);
Result<std::string> read_libcxx_string(const Object& string, size_t limit);

}  // namespace tensorpeek
