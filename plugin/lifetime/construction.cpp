#include "plugin/lifetime/construction.h"

#include <algorithm>
#include <limits>

namespace tensorpeek {
namespace {

using Step = ControlFlow::Step;

constexpr int any_line = std::numeric_limits<int>::max();

/// The bytes of an object that have been written.
class Coverage {
 public:
  /// Gives whether any of the bytes are new.
  bool add(const Extent& bytes) {
    Address first_new = bytes.begin;
    for (const Extent& old : extents_) {
      if (old.contains(first_new)) first_new = old.end;
    }
    if (first_new >= bytes.end) return false;
    extents_.insert(std::ranges::upper_bound(extents_, bytes.begin, {}, &Extent::begin), bytes);
    return true;
  }

 private:
  std::vector<Extent> extents_;  // by their beginnings
};

}  // namespace

Construction::Construction(const Program& program, const Code& code, const ControlFlow& flow,
                           const Extent& stack, Address first_argument)
    : program_(program),
      code_(code),
      flow_(flow),
      accesses_(trace_accesses(program, code, flow, stack, first_argument)),
      now_(flow.index_of(code.current_address()).value()) {}

// Code that is given an address may write all of the part that starts there. For any other address
// in the object, only the first byte counts, as the size of what it points to is not known.
Extent Construction::written_by(size_t index, const Subject& subject) const {
  const Access& access = accesses_[index];
  if (subject.whole.contains(access.stored)) {
    if (instruction(index).destination.is_indexed) return subject.whole;
    return {access.stored,
            std::min(access.stored + instruction(index).stored_bytes, subject.whole.end)};
  }
  for (const Address address : access.passed) {
    if (subject.part.contains(address)) return subject.part;
    if (subject.whole.contains(address)) return {address, address + 1};
  }
  return {};
}

bool Construction::destroys(size_t index, const Subject& subject) const {
  const Access& access = accesses_[index];
  const Address self = is_call(index) ? access.passed.front() : access.loaded;
  const bool is_used = subject.whole.contains(self) || subject.whole.contains(access.stored);
  return is_used && code_.role_at(instruction(index)) == FunctionRole::destructor;
}

/// In the order of the source. Earlier lines are left out: an optimiser may have lent the same
/// bytes to another variable there.
Construction::Indices Construction::writers_of(const Subject& subject, int first_line) const {
  Indices writers;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    if (written_by(i, subject).size() > 0 && line_of(i) >= first_line && !destroys(i, subject))
      writers.push_back(i);
  }
  std::ranges::sort(writers, {}, [&](size_t index) { return std::pair(line_of(index), index); });
  return writers;
}

/// The instructions that write each byte first, as far as they can belong to the declaration.
/// Without the source, that goes on while each line writes more of the variable.
Construction::Indices Construction::first_writers(const Local& local) const {
  Indices first;
  Coverage coverage;
  int last_line = local.statement ? local.statement->last_line : local.line;
  for (const size_t index : writers_of(local.bytes, local.line)) {
    const int line = line_of(index);
    const bool may_start_late = first.empty() && local.is_class && line <= local.furthest_line;
    if (line > last_line && (local.statement || (line > last_line + 1 && !may_start_late))) break;
    const bool is_use = instruction(index).destination.is_indexed ||
                        (line > local.line && !local.bytes.whole.contains(accesses_[index].stored));
    if (is_use && !local.is_class) break;
    if (!coverage.add(written_by(index, local.bytes))) continue;
    first.push_back(index);
    last_line = std::max(last_line, line);
  }
  return first;
}

Construction::Indices Construction::effects_on_lines(int first, int last) const {
  Indices effects;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const bool is_on_lines = has_effect(i) && line_of(i) >= first && line_of(i) <= last;
    // Some compilers give a destructor the line of the declaration.
    if (is_on_lines && code_.role_at(instruction(i)) != FunctionRole::destructor)
      effects.push_back(i);
  }
  return effects;
}

/// An inlined constructor also fills the heap, at addresses that cannot be traced.
Construction::Marks Construction::with_inlined_calls(const Indices& indices) const {
  Marks marks(accesses_.size());
  std::vector<Address> calls;
  for (const size_t index : indices) {
    marks[index] = true;
    const Address call = code_.position_of(instruction(index).address).inlined_call;
    if (call != 0 && std::ranges::count(calls, call) == 0) calls.push_back(call);
  }
  for (size_t i = 0; i < marks.size() && !calls.empty(); ++i) {
    marks[i] = marks[i] || (has_effect(i) &&
                            std::ranges::count(
                                calls, code_.position_of(instruction(i).address).inlined_call) > 0);
  }
  return marks;
}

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

/// What leads to an exception handler or a case of a switch is not known, and gets the benefit of
/// the doubt.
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

bool Construction::is_destroyed(const Subject& subject, const Marks& constructing) const {
  if (code_.point().is_caller && destroys(now_, subject)) return true;
  return flow_.finds_before(now_, [&](size_t index) {
    if (destroys(index, subject)) return Step::found;
    return constructing[index] ? Step::turn_back : Step::go_on;
  });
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
    if (role == FunctionRole::resumes_unwinding) return Step::found;
    return is_call(index) && line_of(index) != line_of(now_) ? Step::turn_back : Step::go_on;
  };
  return visit(now_) == Step::found || flow_.finds_after(now_, visit);
}

Life Construction::of_local(const Local& local, bool is_optimized, bool may_be_leaving) const {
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
  if (is_destroyed(local.bytes, constructing)) return Life::destroyed;
  if (is_optimized && has_delayed_store(local)) return Life::not_constructed;
  if (constructors.empty()) {
    if (line_of(now_) != 0 || local.bytes.whole.size() == 0) return Life::alive;
    constructing = with_inlined_calls(writers_of(local.bytes, 0));  // as no line is known
  }
  if (!is_behind(constructing)) return Life::not_constructed;
  if (!may_be_leaving || awaits_destructor(local.bytes)) return Life::alive;
  return can_bypass(constructing) || is_unwinding() ? Life::possibly_skipped : Life::alive;
}

Life Construction::of_member(const Subject& member, const Extent& object) const {
  Indices constructors;
  if (role_of(code_.function().function) == FunctionRole::constructor) {
    const Indices object_writers = writers_of({object, object}, 0);
    if (object_writers.empty()) return Life::not_constructed;  // `this` could not be traced
    const auto constructs = [&](size_t index, Address address) {
      return is_call(index) && accesses_[index].passed.front() == address &&
             code_.role_of_callee(instruction(index)) == FunctionRole::constructor;
    };
    Coverage coverage;
    for (const size_t index : writers_of(member, 0)) {
      if (coverage.add(written_by(index, member))) constructors.push_back(index);
    }
    // A call of a method is also given `this`, which may be the address of the first member. And a
    // constructor may delegate to another.
    std::ranges::copy_if(object_writers, std::back_inserter(constructors), [&](size_t index) {
      return constructs(index, member.whole.begin) || constructs(index, object.begin);
    });
  }
  const Marks constructing = with_inlined_calls(constructors);
  if (is_ahead(constructing, any_line)) return Life::not_constructed;
  if (is_destroyed(member, constructing)) return Life::destroyed;
  return is_unwinding() && !awaits_destructor(member) ? Life::possibly_skipped : Life::alive;
}

Address Construction::guard_of(const Local& variable) const {
  Address guard = 0;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    const Address loaded = accesses_[i].loaded;
    if (loaded == 0 || instruction(i).source.base || line_of(i) != variable.line) continue;
    const std::string name = program_.debugger().symbol_at(loaded).name;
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
