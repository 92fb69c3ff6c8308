#include "plugin/target/lifetime/lookahead.h"

#include <algorithm>
#include <set>

namespace tensorpeek {
namespace {

using Flow = Instruction::Flow;

constexpr size_t max_lookahead = 200;

/// Returns the instruction that runs next, or the call in progress, or null if it cannot be found.
const Instruction* current_instruction(const Code& code) {
  const Frame::Point& point = code.point();
  if (!point.is_caller) return code.at(point.pc);
  const Instruction* call = code.at(point.pc - code.convention().direct_call_bytes);
  return call != nullptr && call->flow == Flow::call && call->end == point.pc ? call : nullptr;
}

bool ends_a_scope(const Code& code, const Instruction& instruction) {
  const FunctionRole role = code.role_at(instruction);
  return instruction.flow == Flow::leaves_function || role == FunctionRole::destructor ||
         role == FunctionRole::resumes_unwinding || role == FunctionRole::catches;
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

}  // namespace tensorpeek
