#include "plugin/target/lifetime/construction.h"

#include <algorithm>
#include <limits>

#include "plugin/target/lifetime/written_bytes.h"

namespace tensorpeek {
namespace {

using Step = ControlFlow::Step;

constexpr int any_line = std::numeric_limits<int>::max();

}  // namespace

Construction::Construction(const Program& program, const Code& code, const ControlFlow& flow,
                           const std::vector<Access>& accesses, bool is_optimized)
    : program_(program),
      code_(code),
      flow_(flow),
      accesses_(accesses),
      is_optimized_(is_optimized),
      current_(flow.index_of(code.current_address()).value()) {}

/// Returns true if a wanted instruction is yet to run. Calls are not reordered, so a call from
/// after `last_line` ends the search: any match beyond it is the next iteration of an unrolled
/// loop.
bool Construction::is_ahead(const InstructionMask& wanted, int last_line) const {
  const auto visit = [&](size_t index) {
    if (wanted[index]) return Step::found;
    return is_call(index) && line_of(index) > last_line ? Step::prune : Step::proceed;
  };
  const Step first = visit(current_);
  return first == Step::found || (first == Step::proceed && flow_.finds_after(current_, visit));
}

/// Returns true if a wanted instruction may have run. The path to an exception handler is unknown,
/// so it is assumed to include one.
bool Construction::is_behind(const InstructionMask& wanted) const {
  const auto visit = [&](size_t index) {
    return wanted[index] || flow_.has_unknown_origin(index) ? Step::found : Step::proceed;
  };
  return flow_.has_unknown_origin(current_) || flow_.finds_before(current_, visit);
}

/// Returns true if some path from the function's entry gets here without a wanted instruction.
bool Construction::can_bypass(const InstructionMask& wanted) const {
  return flow_.finds_before(current_, [&](size_t index) {
    if (wanted[index]) return Step::prune;
    return instruction(index).address == code_.entry() ? Step::found : Step::proceed;
  });
}

/// Returns true if the first store to some of the bytes is yet to run. An optimiser removes a store
/// that a later one overwrites, and sinks others to their use. Until then, the bytes are garbage.
bool Construction::has_delayed_store(const Local& local) const {
  const ObjectBytes& bytes = local.bytes;
  const auto may_be_its_own = [&](size_t index) {
    return line_of(index) == 0 || line_of(index) >= local.line;
  };
  WrittenBytes written;
  const auto note = [&](size_t index) {
    if (written_by(index, bytes).size() == 0 || !may_be_its_own(index)) return Step::proceed;
    written.add(stores_in(index, bytes.whole) ? written_by(index, bytes) : bytes.whole);
    return Step::proceed;
  };
  if (code_.point().is_caller) note(current_);
  flow_.finds_before(current_, note);
  if (is_behind(InstructionMask(accesses_.size()))) return false;

  const auto visit = [&](size_t index) {
    if (!stores_in(index, bytes.part) || instruction(index).destination.is_indexed)
      return Step::proceed;
    return may_be_its_own(index) && written.add(written_by(index, bytes)) ? Step::found
                                                                          : Step::proceed;
  };
  return visit(current_) == Step::found || flow_.finds_after(current_, visit);
}

/// Searches backwards for a destructor call. Unless the scope is ending, a later call that is given
/// the object counts as a placement new, which constructs it again.
bool Construction::is_destroyed(const ObjectBytes& bytes, const InstructionMask& constructing,
                                bool may_be_leaving) const {
  if (code_.point().is_caller && destroys(current_, bytes)) return true;
  return flow_.finds_before(current_, [&](size_t index) {
    if (destroys(index, bytes)) return Step::found;
    const bool renews = !may_be_leaving && is_call(index) && written_by(index, bytes).size() > 0;
    return constructing[index] || renews ? Step::prune : Step::proceed;
  });
}

bool Construction::builds_frame(size_t index) const {
  const Instruction& one = instruction(index);
  const Register stack = code_.convention().stack_pointer;
  if (one.releases_frame) return false;
  return one.operation == Instruction::Operation::push || one.destination.is_register(stack) ||
         (one.stores() && one.destination.base == stack && one.base_step != 0) ||
         (one.destination.is_register(code_.convention().frame_pointer) &&
          one.source.base == stack && !one.loads());
}

/// Returns true once the epilogue has begun to pop the frame. Clang locates variables relative to a
/// register that the epilogue changes, so their addresses are then wrong.
bool Construction::has_popped_frame() const {
  const auto before = [&](size_t index) {
    const Instruction& one = instruction(index);
    if (one.releases_frame) return Step::found;
    return one.has_effect() ? Step::prune : Step::proceed;
  };
  const auto after = [&](size_t index) { return has_effect(index) ? Step::found : Step::proceed; };
  return !has_effect(current_) && flow_.finds_before(current_, before) &&
         !flow_.finds_after(current_, after);
}

/// A destructor that lies beyond another construction is that of the loop's next iteration.
bool Construction::awaits_destructor(const ObjectBytes& bytes,
                                     const InstructionMask& constructing) const {
  const auto visit = [&](size_t index) {
    if (destroys(index, bytes)) return Step::found;
    return constructing[index] ? Step::prune : Step::proceed;
  };
  return visit(current_) == Step::found || flow_.finds_after(current_, visit);
}

bool Construction::is_unwinding() const {
  const auto visit = [&](size_t index) {
    const FunctionRole role = code_.role_of_callee(instruction(index));
    if (role == FunctionRole::resumes_unwinding || (role == FunctionRole::catches && is_optimized_))
      return Step::found;
    return is_call(index) && line_of(index) != line_of(current_) ? Step::prune : Step::proceed;
  };
  return visit(current_) == Step::found || flow_.finds_after(current_, visit);
}

/// Handles a variable with no declaration line, which is how Clang describes a structured binding.
Life Construction::of_local_without_line(const ObjectBytes& bytes) const {
  const Indices writes = writes_to(bytes, 0);
  if (writes.empty()) return Life::alive;
  return is_ahead(with_inlined_calls({std::ranges::min(writes)}), any_line) ? Life::not_constructed
                                                                            : Life::alive;
}

Life Construction::of_local(const Local& local, bool may_be_leaving) const {
  if (local.bytes.whole.size() > 0 && has_popped_frame()) return Life::destroyed;
  if (local.line == 0) return of_local_without_line(local.bytes);
  const bool has_own_lines = local.statement && local.statement->is_alone;
  Indices constructors = has_own_lines ? Indices() : initializing_writes(local);
  int last_line = local.statement ? local.statement->last_line : local.line;
  if (!constructors.empty()) {
    last_line = std::max(last_line, line_of(constructors.back()));
  } else if (has_own_lines || (local.is_class && local.bytes.whole.size() > 0)) {
    if (!local.statement) last_line = local.furthest_line;
    constructors = effects_on_lines(local.line, last_line);
  }
  InstructionMask constructing = with_inlined_calls(constructors);

  if (is_ahead(constructing, last_line)) return Life::not_constructed;
  if (is_destroyed(local.bytes, constructing, may_be_leaving)) return Life::destroyed;
  if (is_optimized_ && has_delayed_store(local)) return Life::not_constructed;
  if (constructors.empty()) {
    if (line_of(current_) != 0 || local.bytes.whole.size() == 0) return Life::alive;
    // The current line is unknown, so any write to the variable counts.
    constructing = with_inlined_calls(writes_to(local.bytes, 0));
  }
  if (!is_behind(constructing)) return Life::not_constructed;
  if (!may_be_leaving || awaits_destructor(local.bytes, constructing)) return Life::alive;
  return can_bypass(constructing) || is_unwinding() ? Life::possibly_skipped : Life::alive;
}

Life Construction::of_stored_argument(const AddressRange& bytes) const {
  const Local local{.bytes = {bytes, bytes}};
  InstructionMask writing(accesses_.size());
  const Indices writes = writes_to(local.bytes, 0);
  for (const size_t index : writes) writing[index] = true;
  const bool is_unwritten = !writes.empty() && !is_behind(writing);
  return is_unwritten || has_delayed_store(local) ? Life::not_constructed : Life::alive;
}

// An optimiser may put the prologue after an early return, so that some paths have no frame.
Life Construction::of_frame() const {
  const auto entry = flow_.index_of(code_.entry());
  if (code_.point().is_caller || !entry) return Life::alive;
  if (has_popped_frame()) return Life::destroyed;

  size_t last = 0;
  const auto visit = [&](size_t index) {
    return builds_frame(last = index) ? Step::found : Step::proceed;
  };
  if (visit(*entry) != Step::found && !flow_.finds_after(*entry, visit)) return Life::alive;
  for (size_t i = last; i < accesses_.size() && instruction(i).flow == Instruction::Flow::next;
       ++i) {
    if (instruction(i).releases_frame) break;
    if (builds_frame(i)) last = i;
  }
  InstructionMask finishing(accesses_.size());
  finishing[last] = true;
  return current_ == *entry || can_bypass(finishing) ? Life::not_constructed : Life::alive;
}

Life Construction::of_member(const ObjectBytes& member, const AddressRange& object) const {
  Indices constructors;
  if (role_of(code_.function().function) == FunctionRole::constructor) {
    const Indices object_writes = writes_to({object, object}, 0);
    if (object_writes.empty()) return Life::not_constructed;  // `this` could not be traced
    const auto constructs = [&](size_t index, Address address) {
      return is_call(index) && accesses_[index].passed.front() == address &&
             code_.role_of_callee(instruction(index)) == FunctionRole::constructor;
    };
    constructors = initializing_writes_of_member(member, object);
    // Only calls of constructors are added, because any method is passed `this`, which may also be
    // the first member's address. A constructor called on the whole object may be a delegation.
    std::ranges::copy_if(object_writes, std::back_inserter(constructors), [&](size_t index) {
      return constructs(index, member.whole.begin) || constructs(index, object.begin);
    });
  }
  const InstructionMask constructing = with_inlined_calls(constructors);
  if (is_ahead(constructing, any_line)) return Life::not_constructed;
  if (is_destroyed(member, constructing, true)) return Life::destroyed;
  return is_unwinding() && !awaits_destructor(member, constructing) ? Life::possibly_skipped
                                                                    : Life::alive;
}

Address Construction::guard_of(const Local& variable) const {
  Address guard = 0;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const Address loaded = accesses_[i].loaded;
    const std::optional<Register> base = instruction(i).source.base;
    const bool is_in_frame =
        base == code_.convention().stack_pointer || base == code_.convention().frame_pointer;
    if (loaded == 0 || is_in_frame || line_of(i) != variable.line) continue;
    const std::string name = program_.symbols().symbol_at(loaded).name;
    if (name.starts_with("guard variable for ") && name.ends_with("::" + variable.name))
      guard = loaded;
  }
  return guard;
}

std::vector<Address> Construction::aligned_bases() const {
  std::vector<Address> bases;
  for (const Access& access : accesses_) {
    if (access.aligned != 0) bases.push_back(access.aligned);
  }
  return bases;
}

bool Construction::has_code(const Local& variable) const {
  return !effects_on_lines(variable.line,
                           variable.statement ? variable.statement->last_line : variable.line)
              .empty();
}

}  // namespace tensorpeek
