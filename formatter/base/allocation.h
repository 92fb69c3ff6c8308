// Checks for free memory before a large allocation.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace tensorpeek {

/// Call this before a large allocation, because a failed `new` terminates either debugger.
inline bool has_room_for(int64_t bytes) {
  if (bytes < (1 << 20)) return true;
  // NOLINTBEGIN(*-no-malloc): malloc fails without calling the debugger's new-handler
  void* volatile probe = std::malloc(bytes);
  const bool fits = probe != nullptr;
  std::free(probe);
  // NOLINTEND(*-no-malloc)
  return fits;
}

}  // namespace tensorpeek
