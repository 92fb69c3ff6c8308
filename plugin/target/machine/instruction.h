// Describes an instruction of any processor. It keeps only what is needed to follow a function's
// control flow and the addresses that it computes.
#pragma once

#include <optional>

#include "plugin/target/program.h"

namespace tensorpeek {

/// Registers are numbered as in the instruction encoding. Arm's vector registers follow the others.
using Register = uint8_t;
inline constexpr size_t register_count = 64;

struct Operand {
  enum class Kind : uint8_t { other, in_register, constant, memory };

  Kind kind = Kind::other;
  std::optional<Register> base;  // the register itself, or the base register of an address
  uint64_t number = 0;           // a constant, or the displacement of an address
  int bytes = 0;                 // the width of a register, of any kind
  bool is_indexed = false;       // a second register is added to the address

  bool is_register(Register which) const { return kind == Kind::in_register && base == which; }
};

struct Instruction {
  enum class Flow : uint8_t { next, call, branch, jump, leaves_function };
  /// `replace_bits` sets the bits of `mask` to those of the source. A shift is by `mask` bits.
  enum class Operation : uint8_t {
    other,
    move,
    load_address,
    add,
    subtract,
    replace_bits,
    shift_left,
    shift_right,
    push,
    pop
  };

  Address address = 0, end = 0;
  Flow flow = Flow::next;
  Address target = 0;  // of a call, branch or jump; 0 if it is indirect
  Operation operation = Operation::other;
  Operand source, destination;  // an instruction that only compares has no destination
  /// Arithmetic combines this register with the source.
  std::optional<Register> input;
  uint64_t mask = 0;
  /// A load or a store of a pair has this as its second register.
  std::optional<Register> second;
  /// This is added to the base register of the address, after the access.
  uint64_t base_step = 0;
  int stored_bytes = 0;
  bool is_padding = false;
  /// Whether it may be part of an epilogue that moves the stack pointer or the frame pointer.
  bool releases_frame = false;

  bool stores() const { return destination.kind == Operand::Kind::memory; }
  bool loads() const {
    return source.kind == Operand::Kind::memory && operation != Operation::load_address;
  }
  /// Returns true if the instruction can change the contents of an object.
  bool has_effect() const { return stores() || flow == Flow::call; }
};

/// Decodes the instructions that the debugger has listed, for the program's processor.
std::vector<Instruction> decode(const Program& program, std::span<const AssemblyLine> lines);

/// Returns a few instructions, or none if the memory cannot be read.
std::vector<Instruction> decode_from(const Program& program, Frame& frame, Address address);

}  // namespace tensorpeek
