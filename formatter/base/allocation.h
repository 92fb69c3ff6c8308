#pragma once

#include <cstdint>
#include <cstdlib>

namespace tensorpeek {

/// Ask before allocating much. In both debuggers, a `new` that fails ends the process.
inline bool has_room_for(int64_t bytes) {
  if (bytes < (1 << 20)) return true;
  // NOLINTBEGIN(*-no-malloc): which fails without calling the debugger's handler
  void* volatile probe = std::malloc(bytes);  // volatile, or the call could be left out
  const bool fits = probe != nullptr;
  std::free(probe);
  // NOLINTEND(*-no-malloc)
  return fits;
}

}  // namespace tensorpeek
