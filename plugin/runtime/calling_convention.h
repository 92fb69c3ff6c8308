// Reads the integer arguments of a function that has just been entered, as the calling convention
// of x86-64 or of Arm passes them.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

struct FunctionEntryState {
  /// These are in the order in which arguments take them. One that is overwritten has no value.
  std::vector<std::optional<uint64_t>> registers;
  Address stack_arguments;
  /// The first instructions prove that at least this many of the registers hold arguments.
  size_t registers_in_use;
  /// On Arm the address of a result has a register of its own, and once an argument is on the
  /// stack, so are all the later ones.
  bool is_arm;
};

/// Returns nullopt unless the frame is at the start of `function`, or in its prologue.
std::optional<FunctionEntryState> state_on_entry(const Program& program, Frame& frame,
                                                 const std::string& function);

}  // namespace tensorpeek
