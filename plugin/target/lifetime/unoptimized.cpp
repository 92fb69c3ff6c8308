#include "plugin/target/lifetime/unoptimized.h"

#include <algorithm>
#include <map>
#include <set>

#include "plugin/target/machine/arm.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/machine/registers.h"
#include "plugin/target/machine/x86.h"

namespace tensorpeek {
namespace {

/// Returns the instruction after `mov %rsp, %rbp`, or null if the function does not start that way.
const Instruction* after_frame_setup(const Code& code) {
  const Instruction* next = code.at(code.entry());
  for (int count = 0; next != nullptr && count < 3; ++count) {
    const bool is_setup =
        next->source.is_register(x86::rsp) && next->destination.is_register(x86::rbp);
    next = code.at(next->end);
    if (is_setup) return next;
  }
  return nullptr;
}

bool is_frame_slot(const Operand& operand) {
  return operand.kind == Operand::Kind::memory && !operand.is_indexed &&
         (operand.base == arm::sp || operand.base == arm::fp);
}

/// Counts the Arm instructions that an optimiser would have removed: a load of what has just been
/// stored in the frame, a jump to the next instruction, and GCC's detour through x0 on the way to
/// x8.
size_t count_needless(const std::vector<Instruction>& instructions) {
  std::set<Address> targets;
  for (const Instruction& one : instructions) targets.insert(one.target);
  size_t count = 0;
  std::map<std::pair<Register, uint64_t>, int> stored;  // the width of each slot
  for (size_t i = 1; i < instructions.size(); ++i) {
    const Instruction& one = instructions[i];
    const Instruction& previous = instructions[i - 1];
    if (previous.flow != Instruction::Flow::next || targets.contains(one.address)) stored.clear();
    if (one.stores() && !is_frame_slot(one.destination)) stored.clear();
    if (is_frame_slot(one.destination))
      stored[{*one.destination.base, one.destination.number}] = one.stored_bytes;
    const bool reloads = one.loads() && is_frame_slot(one.source) && !one.second &&
                         stored[{*one.source.base, one.source.number}] == one.stored_bytes;
    const bool is_detour = one.destination.is_register(arm::x8) &&
                           one.operation == Instruction::Operation::move &&
                           one.source.is_register(arm::x0) && is_frame_slot(previous.source) &&
                           previous.destination.is_register(arm::x0);
    if (reloads || is_detour || (one.flow == Instruction::Flow::jump && one.target == one.end))
      ++count;
  }
  return count;
}

/// Returns the instructions from `first` that are on the function's first line, up to any jump.
std::vector<const Instruction*> opening_instructions(const Code& code, const Instruction* first) {
  const int first_line = code.location_of(code.entry()).line;
  std::vector<const Instruction*> opening;
  for (const Instruction* next = first; next != nullptr && next->flow == Instruction::Flow::next &&
                                        code.location_of(next->address).line == first_line;
       next = code.at(next->end))
    opening.push_back(next);
  return opening;
}

/// Each argument arrives in its own register, which the prologue stores once.
bool is_in_x86_prologue(const Code& code) {
  std::set<Register> unsaved(code.convention().arguments.begin(),
                             code.convention().arguments.end());
  for (const Instruction* one : opening_instructions(code, after_frame_setup(code))) {
    const bool is_unsaved =
        one->source.kind == Operand::Kind::in_register && unsaved.erase(*one->source.base) > 0;
    if (is_unsaved && one->stores() && one->address >= code.point().pc) return true;
    if (one->destination.kind == Operand::Kind::in_register) unsaved.erase(*one->destination.base);
  }
  return false;
}

/// Clang may store an argument in a temporary slot first, and copies those on the stack. GCC
/// assembles a small struct in other registers, and keeps the address of a large one in a register
/// that calls preserve.
bool is_in_arm_prologue(const Code& code, bool is_optimized) {
  RegisterSet holders;
  for (const Register argument : code.convention().arguments)
    holders.set(argument).set(arm::v0 + argument);
  constexpr Address frame_end = Address{1} << 40;  // any will do
  Registers registers;
  registers[arm::sp] = frame_end;
  for (const Instruction* one : opening_instructions(code, code.at(code.entry()))) {
    const auto& [source, destination] = std::tie(one->source, one->destination);
    const bool is_from_stack =
        one->loads() && is_frame_slot(source) && registers.address_of(source) >= frame_end;
    registers.execute(*one, code.convention());
    const bool has_argument =
        (is_from_stack && !is_optimized) ||
        (source.kind == Operand::Kind::in_register && holders[*source.base]) ||
        (one->stores() && one->second && holders[*one->second]);
    bool saves = is_frame_slot(destination);
    if (one->loads() && one->second) holders.reset(*one->second);
    if (destination.kind == Operand::Kind::in_register) {
      const bool is_scratch = code.convention().scratch[*destination.base];
      holders[*destination.base] = has_argument && is_scratch;
      saves = !is_scratch && !is_optimized;
    }
    if (has_argument && saves && one->address >= code.point().pc) return true;
  }
  return false;
}

}  // namespace

// Arm code has a frame pointer if it makes a call, whether or not it is optimised. Where the signs
// are few it is taken to be optimised, for which the checks are stricter.
bool looks_unoptimized(const Program& program, const Code& code) {
  constexpr size_t instructions_per_sign = 64;
  if (processor_of(program) != Processor::arm64) return after_frame_setup(code) != nullptr;
  struct Verdicts : std::map<const void*, bool> {};
  const auto& instructions = code.instructions();
  const auto [verdict, is_new] =
      program.until_library_change().get<Verdicts>().try_emplace(&instructions);
  if (is_new)
    verdict->second = count_needless(instructions) * instructions_per_sign > instructions.size();
  return verdict->second;
}

bool is_in_prologue(const Program& program, const Code& code, bool is_optimized) {
  if (code.point().inline_depth > 0 || code.point().is_caller) return false;
  if (processor_of(program) == Processor::arm64) return is_in_arm_prologue(code, is_optimized);
  return !is_optimized && is_in_x86_prologue(code);
}

}  // namespace tensorpeek
