// Has a thread that is at a hook call a function and then come back to the hook, while the whole
// program runs. A call by the debugger would hold the other threads, and any lock that they have.
// GDB before 15 would also leave them stopped afterwards.
#pragma once

#include <map>

#include "plugin/target/program.h"

namespace tensorpeek {

/// The thread must be at the start of a function that takes no floating-point argument.
class Detour {
 public:
  /// Saves the registers of the thread.
  static Result<Detour> begin(const Program& program);

  /// Puts a C string on the thread's stack, and returns its address.
  Result<Address> push(const Program& program, const std::string& text);
  /// Makes the thread call the function when it resumes.
  Result<void> call(const Program& program, Address function, uint64_t first = 0,
                    uint64_t second = 0) const;
  /// Whether the thread at the hook is this one, on its way back from a call.
  bool has_returned(const Program& program) const;
  Result<uint64_t> returned_value(const Program& program) const;
  /// Restores the registers.
  Result<void> end(const Program& program) const;

 private:
  Result<uint64_t> save(const Program& program, const char* name);
  /// This is the top of the stack when a call has returned.
  Address stack_after_call() const { return stack_ - (2 * sizeof(Address)); }

  std::map<std::string, uint64_t> saved_;
  Address stack_ = 0;  // The call has the memory below this.
  /// With these, the thread comes back by itself, even if the debugger has detached. They are the
  /// code that restores the registers and the copies that it takes them from, or 0.
  Address way_back_ = 0, copies_ = 0;
};

}  // namespace tensorpeek
