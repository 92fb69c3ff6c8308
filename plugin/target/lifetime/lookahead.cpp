#include "plugin/target/lifetime/lookahead.h"

#include <algorithm>
#include <set>

namespace tensorpeek {
namespace {

using Flow = Instruction::Flow;

constexpr size_t max_lookahead = 200;

/// Returns the instruction that runs next, or the call in progress, or null if it cannot be found.
const Instruction* current_instruction(const Code& code) {
  constexpr Address direct_call_bytes = 5;
  const Frame::Point& point = code.point();
  if (!point.is_caller) return code.at(point.pc);
  const Instruction* call = code.at(point.pc - direct_call_bytes);
  return call != nullptr && call->flow == Flow::call && call->end == point.pc ? call : nullptr;
}

bool ends_a_scope(const Code& code, const Instruction& instruction) {
  const FunctionRole role = code.role_at(instruction);
  return instruction.flow == Flow::leaves_function || role == FunctionRole::destructor ||
         role == FunctionRole::resumes_unwinding || role == FunctionRole::catches;
}

bool is_register(const Operand& operand, Register which) {
  return operand.kind == Operand::Kind::in_register && operand.base == which;
}

/// Returns the instruction after `mov %rsp, %rbp`, or null if the function does not start that way.
const Instruction* after_frame_setup(const Code& code) {
  const Instruction* next = code.at(code.entry());
  for (int count = 0; next != nullptr && count < 3; ++count) {
    const bool is_setup = is_register(next->source, rsp) && is_register(next->destination, rbp);
    next = code.at(next->end);
    if (is_setup) return next;
  }
  return nullptr;
}

}  // namespace

Lookahead look_ahead(const Code& code) {
  const int here = code.current_line();
  Lookahead lookahead{here, here == 0};
  std::set<const Instruction*> seen;
  for (std::vector pending{current_instruction(code)}; !pending.empty();) {
    const Instruction* instruction = pending.back();
    pending.pop_back();
    if (instruction == nullptr || seen.size() == max_lookahead)
      return {0, lookahead.may_be_leaving};
    if (!seen.insert(instruction).second) continue;

    const Flow flow = instruction->flow;
    if (instruction->has_effect() || flow == Flow::leaves_function) {
      const int line = code.location_of(instruction->address).line;
      lookahead.earliest_line = std::min(lookahead.earliest_line, line);
      lookahead.may_be_leaving |= line == here && ends_a_scope(code, *instruction);
    }
    if (flow == Flow::next || flow == Flow::branch) pending.push_back(code.at(instruction->end));
    if (flow == Flow::jump || flow == Flow::branch)
      pending.push_back(instruction->target == 0 ? nullptr : code.at(instruction->target));
  }
  return lookahead;
}

bool has_frame_pointer(const Code& code) { return after_frame_setup(code) != nullptr; }

bool is_in_prologue(const Code& code) {
  const int first_line = code.location_of(code.entry()).line;
  if (code.point().inline_depth > 0 || code.point().is_caller) return false;
  // Each argument arrives in its own register, which the prologue stores once.
  std::set<Register> unsaved{rdi, rsi, rdx, rcx, r8, r9};
  for (const Instruction* next = after_frame_setup(code);
       next != nullptr && next->flow == Flow::next &&
       code.location_of(next->address).line == first_line;
       next = code.at(next->end)) {
    const auto& [source, destination] = std::tie(next->source, next->destination);
    const bool is_unsaved =
        source.kind == Operand::Kind::in_register && unsaved.erase(*source.base) > 0;
    if (is_unsaved && next->stores() && next->address >= code.point().pc) return true;
    if (destination.kind == Operand::Kind::in_register) unsaved.erase(*destination.base);
  }
  return false;
}

}  // namespace tensorpeek
