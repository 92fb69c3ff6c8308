// Finds the addresses that each instruction of a function uses in one frame. It tracks the stack
// pointer, and the values computed from it, along one path to each instruction.
#pragma once

#include <vector>

#include "plugin/target/lifetime/control_flow.h"

namespace tensorpeek {

/// A leaf function may use this many bytes below its stack pointer.
inline constexpr Address red_zone = 128;

/// Holds the addresses that one instruction uses. An unknown address is 0.
struct Access {
  Address loaded = 0;
  Address stored = 0;   // for an indexed store, the start of the array
  Address aligned = 0;  // the result, if it rounds an address in the frame down
  /// These are the addresses that escape: the arguments of a call, or a pointer that is stored.
  std::vector<Address> passed;
};

/// This is `this`, or the address of the function's result. It is 0 if it is unknown.
struct HiddenArgument {
  Address address = 0;
  bool is_result = false;

  auto operator<=>(const HiddenArgument&) const = default;
};

/// Whether the instruction clears enough low bits to align an address to 32 bytes or more.
bool may_align(const Instruction& instruction);

/// Returns one Access for each of `code.instructions()`.
std::vector<Access> trace_accesses(const Program& program, const Code& code,
                                   const ControlFlow& flow, const AddressRange& stack,
                                   const HiddenArgument& hidden);

}  // namespace tensorpeek
