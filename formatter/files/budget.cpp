#include "formatter/files/budget.h"

#include "formatter/base/allocation.h"

namespace tensorpeek {

Result<void> check_room_to_read(const std::string& name, int64_t bytes) {
  if (has_room_for(bytes)) return {};
  return fail(
      "reading {} takes {} MiB, and the debugger cannot allocate that much: free some memory", name,
      bytes >> 20);
}

Result<void> MemoryBudget::spend(uint64_t bytes) {
  constexpr uint64_t limit = uint64_t{512} << 20;
  if (bytes > limit - spent_) {
    return fail(
        "{} has too many parts: expected a list of its contents to take at most {} MiB; save the "
        "tensors that you need by themselves",
        name_, limit >> 20);
  }
  spent_ += bytes;
  if (spent_ <= checked_) return {};
  // Until the next check, any vector among the allocations may double.
  checked_ = spent_ + (spent_ / 4);
  return check_room_to_read(name_, static_cast<int64_t>(2 * checked_));
}

}  // namespace tensorpeek
