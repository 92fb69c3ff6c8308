#include "plugin/target/lifetime/control_flow.h"

#include <algorithm>

namespace tensorpeek {
namespace {

using Flow = Instruction::Flow;
using Edges = std::vector<std::vector<size_t>>;

enum State : uint8_t { unseen, on_path, finished };

bool falls_through(const Code& code, const Instruction& instruction) {
  if (instruction.flow == Flow::jump || instruction.flow == Flow::leaves_function) return false;
  const FunctionRole role = code.role_of_callee(instruction);
  return role != FunctionRole::never_returns && role != FunctionRole::resumes_unwinding;
}

/// Recognises an exception handler, which starts by saving the exception or testing its type.
bool takes_exception(const Instruction& first, const Convention& convention) {
  // On Arm, the same registers hold the arguments that a case of a switch may use.
  if (convention.exception == convention.arguments[0] && first.source.bytes != 8) return false;
  return first.source.is_register(convention.exception) ||
         first.source.is_register(convention.exception_type);
}

bool search(const Edges& edges, size_t start, const ControlFlow::Visitor& visit) {
  std::vector<bool> seen(edges.size());
  for (std::vector pending = edges[start]; !pending.empty();) {
    const size_t index = pending.back();
    pending.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    const ControlFlow::Step step = visit(index);
    if (step == ControlFlow::Step::found) return true;
    if (step == ControlFlow::Step::proceed)
      pending.insert(pending.end(), edges[index].begin(), edges[index].end());
  }
  return false;
}

}  // namespace

ControlFlow::ControlFlow(const Code& code)
    : instructions_(code.instructions()),
      successors_(instructions_.size()),
      predecessors_(instructions_.size()),
      unknown_origins_(instructions_.size()),
      loop_ends_(instructions_.size()) {
  for (size_t i = 0; i < instructions_.size(); ++i) {
    const Instruction& instruction = instructions_[i];
    const auto next = index_of(instruction.end);
    if (next && falls_through(code, instruction)) successors_[i].push_back(*next);
    const auto target = index_of(instruction.target);
    if (target && instruction.flow != Flow::call) successors_[i].push_back(*target);
  }

  add_jump_tables(code);

  // Exception handlers cannot be reached from the entry.
  std::vector<uint8_t> states(instructions_.size(), unseen);
  if (const auto entry = index_of(code.entry())) drop_back_edges(*entry, states);
  for (size_t i = 0; i < instructions_.size(); ++i) {
    if (instructions_[i].is_padding && states[i] == unseen) successors_[i].clear();
    unknown_origins_[i] = states[i] == unseen && !instructions_[i].is_padding;
    if (unknown_origins_[i]) drop_back_edges(i, states);
    for (const size_t next : successors_[i]) predecessors_[next].push_back(i);
  }
}

// Code with no predecessor is either a case of a switch or an exception handler. A case is assumed
// to belong to the nearest indirect jump before it.
void ControlFlow::add_jump_tables(const Code& code) {
  std::vector<bool> is_reached(instructions_.size());
  for (size_t i = 0; i < instructions_.size(); ++i) {
    for (const size_t next : successors_[i]) {
      if (!instructions_[i].is_padding || is_reached[i]) is_reached[next] = true;
    }
  }
  const auto handles = [&](size_t index) {
    const FunctionRole role = code.role_of_callee(instructions_[index]);
    return role == FunctionRole::resumes_unwinding || role == FunctionRole::catches ? Step::found
                                                                                    : Step::proceed;
  };
  std::optional<size_t> table_jump;
  for (size_t i = 0; i < instructions_.size(); ++i) {
    const Instruction& instruction = instructions_[i];
    const bool may_be_case = table_jump && !is_reached[i] && !instruction.is_padding &&
                             instruction.address != code.entry();
    if (may_be_case && !takes_exception(instruction, code.convention()) && !finds_after(i, handles))
      successors_[*table_jump].push_back(i);
    if (instruction.flow == Flow::jump && instruction.target == 0) table_jump = i;
  }
}

// In a depth-first search, a back edge is one that leads to an instruction on the current path.
void ControlFlow::drop_back_edges(size_t root, std::vector<uint8_t>& states) {
  for (std::vector path{root}; !path.empty();) {
    const size_t index = path.back();
    states[index] = on_path;
    if (std::erase_if(successors_[index], [&](size_t next) { return states[next] == on_path; }) > 0)
      loop_ends_[index] = true;
    const auto next = std::ranges::find(successors_[index], unseen,
                                        [&](size_t candidate) { return states[candidate]; });
    if (next != successors_[index].end()) {
      path.push_back(*next);
    } else {
      states[index] = finished;
      path.pop_back();
    }
  }
}

std::optional<size_t> ControlFlow::index_of(Address address) const {
  const auto found = std::ranges::upper_bound(instructions_, address, {}, &Instruction::end);
  if (found == instructions_.end() || found->address > address) return std::nullopt;
  return found - instructions_.begin();
}

bool ControlFlow::finds_after(size_t start, const Visitor& visit) const {
  return search(successors_, start, visit);
}

bool ControlFlow::finds_before(size_t start, const Visitor& visit) const {
  return search(predecessors_, start, visit);
}

}  // namespace tensorpeek
