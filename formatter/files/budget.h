// A few bytes of a file can ask for any amount of memory, and a `new` that fails ends the debugger.
#pragma once

#include <cstdint>
#include <string>

#include "formatter/base/error.h"

namespace tensorpeek {

/// Fails unless the debugger can allocate this much to read the named file.
Result<void> check_room_to_read(const std::string& name, int64_t bytes);

/// Limits the many small allocations that describe a file, and so also the time to make them.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::string name) : name_(std::move(name)) {}

  /// Call this before allocating.
  Result<void> spend(uint64_t bytes);

 private:
  std::string name_;
  uint64_t spent_ = 0, checked_ = 0;
};

}  // namespace tensorpeek
