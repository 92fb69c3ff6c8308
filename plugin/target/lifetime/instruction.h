// Parses the debugger's disassembly of an x86-64 instruction. It keeps only what is needed to
// follow a function's control flow and the addresses that it computes.
#pragma once

#include <optional>

#include "plugin/target/frame.h"

namespace tensorpeek {

/// The general-purpose registers are numbered as in the instruction encoding.
enum Register : uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11 };
inline constexpr size_t register_count = 16;

struct Operand {
  enum class Kind : uint8_t { other, in_register, constant, memory };

  Kind kind = Kind::other;
  std::optional<Register> base;  // the register itself, or the base register of an address
  uint64_t number = 0;           // a constant, or the displacement of an address
  int bytes = 0;                 // the width of a register, of any kind
  bool is_indexed = false;       // a second register is added to the address
};

struct Instruction {
  enum class Flow : uint8_t { next, call, branch, jump, leaves_function };
  enum class Operation : uint8_t { other, move, load_address, add, subtract, align, push, pop };

  Address address = 0, end = 0;
  Flow flow = Flow::next;
  Address target = 0;  // of a call, branch or jump; 0 if it is indirect
  Operation operation = Operation::other;
  Operand source, destination;  // an instruction that only compares has no destination
  int stored_bytes = 0;
  bool is_padding = false;

  bool stores() const { return destination.kind == Operand::Kind::memory; }
  /// Returns true if the instruction can change the contents of an object.
  bool has_effect() const { return stores() || flow == Flow::call; }
};

Instruction parse_instruction(const AssemblyLine& line);

}  // namespace tensorpeek
