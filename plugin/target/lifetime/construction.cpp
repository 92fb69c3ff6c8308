#include "plugin/target/lifetime/construction.h"

#include <algorithm>
#include <limits>

#include "plugin/target/lifetime/coverage.h"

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
      now_(flow.index_of(code.current_address()).value()) {}

/// Calls are not reordered, so one from after `last_line` ends the search. What lies beyond it is
/// the next turn of an unrolled loop.
bool Construction::is_ahead(const Marks& wanted, int last_line) const {
  const auto visit = [&](size_t index) {
    if (wanted[index]) return Step::found;
    return is_call(index) && line_of(index) > last_line ? Step::turn_back : Step::go_on;
  };
  const Step first = visit(now_);
  return first == Step::found || (first == Step::go_on && flow_.finds_after(now_, visit));
}

/// What leads to an exception handler is not known, and gets the benefit of the doubt.
bool Construction::is_behind(const Marks& wanted) const {
  const auto visit = [&](size_t index) {
    return wanted[index] || flow_.has_unknown_origin(index) ? Step::found : Step::go_on;
  };
  return flow_.has_unknown_origin(now_) || flow_.finds_before(now_, visit);
}

bool Construction::can_bypass(const Marks& wanted) const {
  return flow_.finds_before(now_, [&](size_t index) {
    if (wanted[index]) return Step::turn_back;
    return instruction(index).address == code_.entry() ? Step::found : Step::go_on;
  });
}

/// An optimiser drops a store that a later one overwrites, and moves others down to where they are
/// needed. Until then, the bytes hold whatever was there before.
bool Construction::has_delayed_store(const Local& local) const {
  const Subject& bytes = local.bytes;
  const auto may_be_its_own = [&](size_t index) {
    return line_of(index) == 0 || line_of(index) >= local.line;
  };
  Coverage coverage;
  const auto note = [&](size_t index) {
    if (written_by(index, bytes).size() == 0 || !may_be_its_own(index)) return Step::go_on;
    const bool is_store = bytes.whole.contains(accesses_[index].stored);
    coverage.add(is_store ? written_by(index, bytes) : bytes.whole);
    return Step::go_on;
  };
  if (code_.point().is_caller) note(now_);
  flow_.finds_before(now_, note);
  if (is_behind(Marks(accesses_.size()))) return false;

  const auto visit = [&](size_t index) {
    if (!bytes.part.contains(accesses_[index].stored) || instruction(index).destination.is_indexed)
      return Step::go_on;
    return may_be_its_own(index) && coverage.add(written_by(index, bytes)) ? Step::found
                                                                           : Step::go_on;
  };
  return visit(now_) == Step::found || flow_.finds_after(now_, visit);
}

/// An object that is destroyed before its scope ends may be constructed again, by placement new.
bool Construction::is_destroyed(const Subject& subject, const Marks& constructing,
                                bool may_be_leaving) const {
  if (code_.point().is_caller && destroys(now_, subject)) return true;
  return flow_.finds_before(now_, [&](size_t index) {
    if (destroys(index, subject)) return Step::found;
    const bool renews = !may_be_leaving && is_call(index) && written_by(index, subject).size() > 0;
    return constructing[index] || renews ? Step::turn_back : Step::go_on;
  });
}

/// Clang finds variables from a register that an epilogue changes.
bool Construction::has_given_up_frame() const {
  const auto before = [&](size_t index) {
    const Instruction& one = instruction(index);
    if (one.operation == Instruction::Operation::pop) return Step::found;
    if (one.operation == Instruction::Operation::add && one.destination.base == rsp &&
        !one.stores())
      return Step::found;
    return one.has_effect() ? Step::turn_back : Step::go_on;
  };
  const auto after = [&](size_t index) { return has_effect(index) ? Step::found : Step::go_on; };
  return !has_effect(now_) && flow_.finds_before(now_, before) && !flow_.finds_after(now_, after);
}

bool Construction::awaits_destructor(const Subject& subject) const {
  const auto visit = [&](size_t index) {
    return destroys(index, subject) ? Step::found : Step::go_on;
  };
  return visit(now_) == Step::found || flow_.finds_after(now_, visit);
}

bool Construction::is_unwinding() const {
  const auto visit = [&](size_t index) {
    const FunctionRole role = code_.role_of_callee(instruction(index));
    if (role == FunctionRole::resumes_unwinding || (role == FunctionRole::catches && is_optimized_))
      return Step::found;
    return is_call(index) && line_of(index) != line_of(now_) ? Step::turn_back : Step::go_on;
  };
  return visit(now_) == Step::found || flow_.finds_after(now_, visit);
}

/// Clang gives a structured binding no line.
Life Construction::of_local_without_line(const Subject& bytes) const {
  const Indices writers = writers_of(bytes, 0);
  if (writers.empty()) return Life::alive;
  return is_ahead(with_inlined_calls({std::ranges::min(writers)}), any_line) ? Life::not_constructed
                                                                             : Life::alive;
}

Life Construction::of_local(const Local& local, bool may_be_leaving) const {
  if (local.bytes.whole.size() > 0 && has_given_up_frame()) return Life::destroyed;
  if (local.line == 0) return of_local_without_line(local.bytes);
  const bool has_own_lines = local.statement && local.statement->is_alone;
  Indices constructors = has_own_lines ? Indices() : first_writers(local);
  int last_line = local.statement ? local.statement->last_line : local.line;
  if (!constructors.empty()) {
    last_line = std::max(last_line, line_of(constructors.back()));
  } else if (has_own_lines || (local.is_class && local.bytes.whole.size() > 0)) {
    if (!local.statement) last_line = local.furthest_line;
    constructors = effects_on_lines(local.line, last_line);
  }
  Marks constructing = with_inlined_calls(constructors);

  if (is_ahead(constructing, last_line)) return Life::not_constructed;
  if (is_destroyed(local.bytes, constructing, may_be_leaving)) return Life::destroyed;
  if (is_optimized_ && has_delayed_store(local)) return Life::not_constructed;
  if (constructors.empty()) {
    if (line_of(now_) != 0 || local.bytes.whole.size() == 0) return Life::alive;
    constructing = with_inlined_calls(writers_of(local.bytes, 0));  // as no line is known
  }
  if (!is_behind(constructing)) return Life::not_constructed;
  if (!may_be_leaving || awaits_destructor(local.bytes)) return Life::alive;
  return can_bypass(constructing) || is_unwinding() ? Life::possibly_skipped : Life::alive;
}

Life Construction::of_member(const Subject& member, const AddressRange& object) const {
  Indices constructors;
  if (role_of(code_.function().function) == FunctionRole::constructor) {
    const Indices object_writers = writers_of({object, object}, 0);
    if (object_writers.empty()) return Life::not_constructed;  // `this` could not be traced
    const auto constructs = [&](size_t index, Address address) {
      return is_call(index) && accesses_[index].passed.front() == address &&
             code_.role_of_callee(instruction(index)) == FunctionRole::constructor;
    };
    constructors = first_writers_of_member(member, object);
    // A call of a method is also given `this`, which may be the address of the first member. And a
    // constructor may delegate to another.
    std::ranges::copy_if(object_writers, std::back_inserter(constructors), [&](size_t index) {
      return constructs(index, member.whole.begin) || constructs(index, object.begin);
    });
  }
  const Marks constructing = with_inlined_calls(constructors);
  if (is_ahead(constructing, any_line)) return Life::not_constructed;
  if (is_destroyed(member, constructing, true)) return Life::destroyed;
  return is_unwinding() && !awaits_destructor(member) ? Life::possibly_skipped : Life::alive;
}

Address Construction::guard_of(const Local& variable) const {
  Address guard = 0;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const Address loaded = accesses_[i].loaded;
    if (loaded == 0 || instruction(i).source.base || line_of(i) != variable.line) continue;
    const std::string name = program_.symbols().symbol_at(loaded).name;
    if (name.starts_with("guard variable for ") && name.ends_with("::" + variable.name))
      guard = loaded;
  }
  return guard;
}

bool Construction::has_code(const Local& variable) const {
  return !effects_on_lines(variable.line,
                           variable.statement ? variable.statement->last_line : variable.line)
              .empty();
}

}  // namespace tensorpeek
