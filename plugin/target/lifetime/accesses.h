// Finds the addresses that each instruction of a function uses, in one frame. It follows the stack
// pointer, and what is computed from it, along one path to each instruction.
#pragma once

#include <vector>

#include "plugin/target/lifetime/control_flow.h"

namespace tensorpeek {

/// A function that calls none may use this much under its stack pointer.
inline constexpr Address red_zone = 128;

/// Each address is 0 where it is not known.
struct Access {
  Address loaded = 0;
  Address stored = 0;  // for an indexed store, the start of the array
  /// The addresses that it hands on: a call's arguments, or a pointer that it stores.
  std::vector<Address> passed;
};

/// One for each of `code.instructions()`. `first_argument` is what the function was given first:
/// `this`, or the place for its result. It is 0 if that is not known.
std::vector<Access> trace_accesses(const Program& program, const Code& code,
                                   const ControlFlow& flow, const AddressRange& stack,
                                   Address first_argument);

}  // namespace tensorpeek
