// Decodes 64-bit Arm instructions. Each is one word, so the debugger's disassembly is not needed.
#pragma once

#include "plugin/target/machine/instruction.h"

namespace tensorpeek::arm {

inline constexpr Register x0 = 0, x1 = 1, x8 = 8, fp = 29, sp = 31, v0 = 32;
inline constexpr Address instruction_bytes = 4;

Instruction decode_word(Address address, uint32_t bits);

/// Returns `count` instructions, or none if the memory cannot be read.
std::vector<Instruction> read_code(const Program& program, Address address, size_t count);

}  // namespace tensorpeek::arm
