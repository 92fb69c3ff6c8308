// Finds the line of the user's own code that has called the running operator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tensorpeek::agent {

/// What is not known is left empty.
struct Location {
  std::string file, function;
  int line = 0;
  uint64_t return_address = 0;  // This is set only for native code.
};

Location users_location();

/// Returns the innermost Python line of this thread that is outside PyTorch's own package.
std::optional<Location> python_location();

}  // namespace tensorpeek::agent
