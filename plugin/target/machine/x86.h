// Parses the debugger's disassembly of x86-64 instructions.
#pragma once

#include "plugin/target/machine/instruction.h"

namespace tensorpeek::x86 {

inline constexpr Register rax = 0, rcx = 1, rdx = 2, rsp = 4, rbp = 5, rsi = 6, rdi = 7, r8 = 8,
                          r9 = 9;

Instruction parse(const AssemblyLine& line);

}  // namespace tensorpeek::x86
