// Which instructions of a function construct or destroy an object.

#include <algorithm>

#include "plugin/target/lifetime/construction.h"
#include "plugin/target/lifetime/coverage.h"

namespace tensorpeek {

// Code that is given an address may write all of the part that starts there. For any other address
// in the object, only the first byte counts, as the size of what it points to is not known.
AddressRange Construction::written_by(size_t index, const Subject& subject) const {
  const Access& access = accesses_[index];
  if (subject.whole.contains(access.stored)) {
    if (instruction(index).destination.is_indexed) return subject.whole;
    return {access.stored,
            std::min(access.stored + instruction(index).stored_bytes, subject.whole.end)};
  }
  if (!is_optimized_ && !is_call(index)) return {};  // it only puts the address aside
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

/// Initialisers may be written in any order, so these go by the order of the code. A call that is
/// given the member's address needs it whole, unless it is the one that constructs it.
Construction::Indices Construction::first_writers_of_member(const Subject& member,
                                                            const AddressRange& object) const {
  Indices writers = writers_of(member, 0);
  std::ranges::sort(writers);
  Indices first;
  Coverage coverage;
  for (const size_t index : writers) {
    const bool is_new = coverage.add(written_by(index, member));
    // The first member has the address `this`, which a method that gives an argument also takes.
    const bool continues_first_call = !first.empty() && member.whole.begin == object.begin &&
                                      is_call(first.front()) &&
                                      line_of(index) == line_of(first.front());
    if (first.empty() || continues_first_call ||
        (is_new && member.whole.contains(accesses_[index].stored))) {
      first.push_back(index);
    } else if (is_call(index)) {
      const bool is_in_use = index == now_ && code_.point().is_caller &&
                             code_.role_at(instruction(index)) != FunctionRole::constructor;
      return is_in_use ? Indices() : first;
    }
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

}  // namespace tensorpeek
