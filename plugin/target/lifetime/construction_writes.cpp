// Finds the instructions of a function that construct or destroy an object.

#include <algorithm>

#include "plugin/target/lifetime/construction.h"
#include "plugin/target/lifetime/written_bytes.h"

namespace tensorpeek {

// One store may cover the end of one variable and the start of the next, as Arm's of a pair does.
bool Construction::stores_in(size_t index, const AddressRange& range) const {
  constexpr int widest_store = 64;
  const Address start = accesses_[index].stored;
  const int bytes = instruction(index).stored_bytes;
  const bool is_exact = bytes <= widest_store && !instruction(index).destination.is_indexed;
  return start != 0 && range.overlaps({start, start + (is_exact ? bytes : 1)});
}

// Returns the bytes of the object that an instruction may write. A callee that is passed an address
// in `part` may write all of the part. For any other address in the object only one byte counts,
// because the size of its target is unknown.
AddressRange Construction::written_by(size_t index, const ObjectBytes& bytes) const {
  const Access& access = accesses_[index];
  if (stores_in(index, bytes.whole)) {
    if (instruction(index).destination.is_indexed) return bytes.whole;
    return {std::max(access.stored, bytes.whole.begin),
            std::min(access.stored + instruction(index).stored_bytes, bytes.whole.end)};
  }
  // Unoptimised code that stores the object's address is only saving it for later.
  if (!is_optimized_ && !is_call(index)) return {};
  for (const Address address : access.passed) {
    if (bytes.part.contains(address)) return bytes.part;
    if (bytes.whole.contains(address)) return {address, address + 1};
  }
  return {};
}

bool Construction::destroys(size_t index, const ObjectBytes& bytes) const {
  const Access& access = accesses_[index];
  const Address self = is_call(index) ? access.passed.front() : access.loaded;
  const bool is_used = bytes.whole.contains(self) || stores_in(index, bytes.whole);
  return is_used && code_.role_at(instruction(index)) == FunctionRole::destructor;
}

/// Returns the instructions that write the object, in source order. Lines before `first_line` are
/// skipped, because an optimiser may have used the same bytes for another variable there.
Construction::Indices Construction::writes_to(const ObjectBytes& bytes, int first_line) const {
  Indices writes;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    if (written_by(i, bytes).size() > 0 && line_of(i) >= first_line && !destroys(i, bytes))
      writes.push_back(i);
  }
  std::ranges::sort(writes, {}, [&](size_t index) { return std::pair(line_of(index), index); });
  return writes;
}

/// Returns the instructions of the declaration that write each byte for the first time. Without the
/// source file, the declaration is assumed to continue while each line writes more of the variable.
Construction::Indices Construction::initializing_writes(const Local& local) const {
  Indices first;
  WrittenBytes written;
  int last_line = local.statement ? local.statement->last_line : local.line;
  for (const size_t index : writes_to(local.bytes, local.line)) {
    const int line = line_of(index);
    const bool may_start_late = first.empty() && local.is_class && line <= local.furthest_line;
    if (line > last_line && (local.statement || (line > last_line + 1 && !may_start_late))) break;
    const bool is_use = instruction(index).destination.is_indexed ||
                        (line > local.line && !stores_in(index, local.bytes.whole));
    if (is_use && !local.is_class) break;
    if (!written.add(written_by(index, local.bytes))) continue;
    first.push_back(index);
    last_line = std::max(last_line, line);
  }
  return first;
}

/// Returns the instructions that initialise a member. They are taken in address order, because
/// member initialisers may be listed in any order. A call that is passed the member's address
/// either constructs it or needs it to be complete, so it ends the search.
Construction::Indices Construction::initializing_writes_of_member(
    const ObjectBytes& member, const AddressRange& object) const {
  Indices writes = writes_to(member, 0);
  std::ranges::sort(writes);
  Indices first;
  WrittenBytes written;
  for (const size_t index : writes) {
    const bool is_new = written.add(written_by(index, member));
    // The first member's address equals `this`, which is also passed to any method that computes an
    // argument of its initialiser. All writes on the line of the first call therefore count.
    const bool continues_first_call = !first.empty() && member.whole.begin == object.begin &&
                                      is_call(first.front()) &&
                                      line_of(index) == line_of(first.front());
    if (first.empty() || continues_first_call || (is_new && stores_in(index, member.whole))) {
      first.push_back(index);
    } else if (is_call(index)) {
      const bool is_in_use = index == current_ && code_.point().is_caller &&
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
    // Some compilers attribute a destructor call to the line of the declaration.
    if (is_on_lines && code_.role_at(instruction(i)) != FunctionRole::destructor)
      effects.push_back(i);
  }
  return effects;
}

/// Marks the instructions, and every store and call of the inlined calls that they belong to. An
/// inlined constructor also writes to the heap, at addresses that cannot be traced.
Construction::InstructionMask Construction::with_inlined_calls(const Indices& indices) const {
  InstructionMask mask(accesses_.size());
  std::vector<Address> calls;
  for (const size_t index : indices) {
    mask[index] = true;
    const Address call = code_.location_of(instruction(index).address).inlined_call;
    if (call != 0 && std::ranges::count(calls, call) == 0) calls.push_back(call);
  }
  for (size_t i = 0; i < mask.size() && !calls.empty(); ++i) {
    mask[i] = mask[i] || (has_effect(i) &&
                          std::ranges::count(
                              calls, code_.location_of(instruction(i).address).inlined_call) > 0);
  }
  return mask;
}

}  // namespace tensorpeek
