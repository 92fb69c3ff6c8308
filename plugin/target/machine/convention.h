// The roles that a calling convention gives to registers: System V's on x86-64, and AAPCS64 on Arm.
#pragma once

#include <bitset>

#include "plugin/target/machine/instruction.h"

namespace tensorpeek {

using RegisterSet = std::bitset<register_count>;

struct Convention {
  Register stack_pointer, frame_pointer;
  /// These take the integer arguments, in order.
  std::vector<Register> arguments;
  /// This takes the address of a result that is returned in memory.
  Register result_address;
  /// A handler receives an exception and its type in these.
  Register exception, exception_type;
  /// A call may overwrite these.
  RegisterSet scratch;
  /// A call pushes this many bytes.
  Address return_address_bytes;
  Address direct_call_bytes;
};

/// The processor must be x86-64 or Arm.
const Convention& convention_of(const Program& program);

}  // namespace tensorpeek
