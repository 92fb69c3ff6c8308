// Decides whether a frame has run the code that constructs an object, and has not yet run the code
// that destroys it. Line numbers are not enough: a line may hold several statements, and optimised
// code reorders them. This therefore finds the constructing instructions, and searches the control
// flow for them.
#pragma once

#include "plugin/target/lifetime/accesses.h"
#include "plugin/target/lifetime/source.h"

namespace tensorpeek {

enum class Life : uint8_t { alive, not_constructed, possibly_skipped, destroyed, optimized_out };

/// Holds the address ranges of a variable or member, and of the part of it that is being checked.
/// Both are empty if it is not in memory.
struct ObjectBytes {
  AddressRange whole, part;
};

struct Local {
  ObjectBytes bytes;
  std::string name;
  int line;
  std::optional<Statement> statement;
  /// This is the last line that the declaration could reach. It is used if `statement` is missing.
  int furthest_line;
  /// This is false for numbers, pointers and arrays of them, which have no constructor to call.
  bool is_class;
};

class Construction {
 public:
  Construction(const Program& program, const Code& code, const ControlFlow& flow,
               const std::vector<Access>& accesses, bool is_optimized);

  Life of_local(const Local& local, bool may_be_leaving) const;
  /// Checks an argument that the function has to store in its own frame.
  Life of_stored_argument(const AddressRange& bytes) const;
  /// Checks the frame itself, which the prologue makes and the epilogue pops.
  Life of_frame() const;
  /// The frame must be in a constructor or a destructor, whose `this` points to `object`.
  Life of_member(const ObjectBytes& member, const AddressRange& object) const;

  /// Returns the address of the guard variable of a function's static variable, or 0.
  Address guard_of(const Local& variable) const;
  /// Returns false if no code constructs the variable, as for a static with a constant initialiser.
  bool has_code(const Local& variable) const;
  /// Returns the addresses in the frame that the function rounds down to place aligned variables.
  std::vector<Address> aligned_bases() const;

 private:
  using Indices = std::vector<size_t>;
  using InstructionMask = std::vector<bool>;

  const Instruction& instruction(size_t index) const { return code_.instructions()[index]; }
  int line_of(size_t index) const { return code_.location_of(instruction(index).address).line; }
  bool is_call(size_t index) const { return instruction(index).flow == Instruction::Flow::call; }
  /// The end of a loop counts as an effect, because the next iteration may store more.
  bool has_effect(size_t index) const {
    return instruction(index).has_effect() || flow_.closes_loop(index);
  }

  // These are defined in construction_writes.cpp.
  bool stores_in(size_t index, const AddressRange& range) const;
  AddressRange written_by(size_t index, const ObjectBytes& bytes) const;
  bool destroys(size_t index, const ObjectBytes& bytes) const;
  Indices writes_to(const ObjectBytes& bytes, int first_line) const;
  Indices initializing_writes(const Local& local) const;
  Indices initializing_writes_of_member(const ObjectBytes& member,
                                        const AddressRange& object) const;
  Indices effects_on_lines(int first, int last) const;
  InstructionMask with_inlined_calls(const Indices& indices) const;

  Life of_local_without_line(const ObjectBytes& bytes) const;
  bool is_ahead(const InstructionMask& wanted, int last_line) const;
  bool is_behind(const InstructionMask& wanted) const;
  bool can_bypass(const InstructionMask& wanted) const;
  bool has_delayed_store(const Local& local) const;
  bool is_destroyed(const ObjectBytes& bytes, const InstructionMask& constructing,
                    bool may_be_leaving) const;
  bool builds_frame(size_t index) const;
  bool has_popped_frame() const;
  bool awaits_destructor(const ObjectBytes& bytes, const InstructionMask& constructing) const;
  bool is_unwinding() const;

  const Program& program_;
  const Code& code_;
  const ControlFlow& flow_;
  const std::vector<Access>& accesses_;
  bool is_optimized_;
  size_t current_;  // the instruction that runs next, or the call that is in progress
};

}  // namespace tensorpeek
