// Whether a frame has run the code that constructs an object, and not yet that which destroys it.
// Lines alone cannot tell: a line may hold several statements, and optimised code runs them out of
// order. So this finds the instructions that construct the object, and follows the function's
// paths.
#pragma once

#include "plugin/target/lifetime/accesses.h"
#include "plugin/target/lifetime/source.h"

namespace tensorpeek {

enum class Life : uint8_t { alive, not_constructed, possibly_skipped, destroyed, optimized_out };

/// The bytes of a variable or member, and of the part of it that is asked about. Both are empty if
/// it is not in memory.
struct Subject {
  AddressRange whole, part;
};

struct Local {
  Subject bytes;
  std::string name;
  int line;
  std::optional<Statement> statement;
  /// The last line that its declaration could reach, for when `statement` is missing.
  int furthest_line;
  /// False for numbers, pointers and arrays of them, which no call constructs.
  bool is_class;
};

class Construction {
 public:
  Construction(const Program& program, const Code& code, const ControlFlow& flow,
               const std::vector<Access>& accesses, bool is_optimized);

  Life of_local(const Local& local, bool may_be_leaving) const;
  /// In a constructor or a destructor, whose `this` is `object`.
  Life of_member(const Subject& member, const AddressRange& object) const;

  /// The flag by which a static variable of a function is constructed only once, or 0.
  Address guard_of(const Local& variable) const;
  /// Whether any code constructs it, which none does for a static variable with a constant value.
  bool has_code(const Local& variable) const;

 private:
  using Indices = std::vector<size_t>;
  using Marks = std::vector<bool>;

  const Instruction& instruction(size_t index) const { return code_.instructions()[index]; }
  int line_of(size_t index) const { return code_.position_of(instruction(index).address).line; }
  bool is_call(size_t index) const { return instruction(index).flow == Instruction::Flow::call; }
  /// The end of a loop counts, as the next turn may store more.
  bool has_effect(size_t index) const {
    return instruction(index).has_effect() || flow_.closes_loop(index);
  }

  // These are in writers.cpp.
  AddressRange written_by(size_t index, const Subject& subject) const;
  bool destroys(size_t index, const Subject& subject) const;
  Indices writers_of(const Subject& subject, int first_line) const;
  Indices first_writers(const Local& local) const;
  Indices first_writers_of_member(const Subject& member, const AddressRange& object) const;
  Indices effects_on_lines(int first, int last) const;
  Marks with_inlined_calls(const Indices& indices) const;

  Life of_local_without_line(const Subject& bytes) const;
  bool is_ahead(const Marks& wanted, int last_line) const;
  bool is_behind(const Marks& wanted) const;
  bool can_bypass(const Marks& wanted) const;
  bool has_delayed_store(const Local& local) const;
  bool is_destroyed(const Subject& subject, const Marks& constructing, bool may_be_leaving) const;
  bool has_given_up_frame() const;
  bool awaits_destructor(const Subject& subject) const;
  bool is_unwinding() const;

  const Program& program_;
  const Code& code_;
  const ControlFlow& flow_;
  const std::vector<Access>& accesses_;
  bool is_optimized_;
  size_t now_;  // the instruction that runs next, or the call that is in progress
};

}  // namespace tensorpeek
