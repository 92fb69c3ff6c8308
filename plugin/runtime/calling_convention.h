// Reads the integer arguments of a function that has just been entered, as the x86-64 System V
// calling convention passes them.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

struct FunctionEntryState {
  std::vector<uint64_t> registers;  // in the order in which arguments take them
  Address stack_arguments;
  /// The first instructions prove that at least this many of the registers hold arguments.
  size_t registers_in_use;
};

/// Returns nullopt unless the frame is at the start of `function`, on x86-64.
std::optional<FunctionEntryState> state_on_entry(const Program& program, Frame& frame,
                                                 const std::string& function);

}  // namespace tensorpeek
