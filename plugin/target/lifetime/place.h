// A compiler may give a variable one place for the whole of a function, although the register from
// which that is measured has the right value in only a part of it. This recognises such places.
#pragma once

#include <optional>

#include "plugin/target/program.h"

namespace tensorpeek {

/// Clang measures from the stack pointer or the frame pointer as they are in the function's body.
/// So does GCC on x86-64 where it realigns the stack, with r10 or r13 for the stack arguments.
bool needs_whole_frame(const Place& place, Processor processor);

/// On Arm, GCC measures a variable that is aligned to more than 16 bytes from a register that it
/// may later reuse. Returns the distance, if the place is of that form.
std::optional<int64_t> offset_from_spare_register(const Place& place);

}  // namespace tensorpeek
