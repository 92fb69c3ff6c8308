#include "plugin/runtime/calling_convention.h"

#include <algorithm>

#include "plugin/target/machine/arm.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/machine/registers.h"
#include "plugin/target/object.h"

namespace tensorpeek {
namespace {

constexpr uint32_t endbr64 = 0xfa1e0ff3;

bool starts_at(const Program& program, const std::string& function, Address address) {
  return program.symbols().symbol_at(address - 1).name != function &&
         program.symbols().symbol_at(address).name == function;
}

uint64_t register_value(const Program& program, const std::string& name) {
  return program.evaluate("$" + name, false)
      .and_then([&](const Value& value) { return Object(program, value).read<uint64_t>(); })
      .value_or(0);
}

/// Whether the instruction goes on to the next, and writes no argument register that it does not
/// name.
bool is_transparent(const Program& program, const Instruction& instruction) {
  return instruction.flow == Instruction::Flow::next &&
         (instruction.destination.kind != Operand::Kind::other ||
          instruction.operation == Instruction::Operation::push ||
          processor_of(program) == Processor::arm64 ||
          program.read<uint32_t>(instruction.address) == endbr64);
}

/// A register that is copied, or read through, before anything is put in it holds an argument.
size_t count_registers_in_use(const Program& program, Frame& frame, Address next) {
  constexpr int most_batches = 6;
  const std::vector<Register>& arguments = convention_of(program).arguments;
  RegisterSet written;
  size_t count = 0;
  const auto note_read = [&](std::optional<Register> source) {
    const auto argument = source ? std::ranges::find(arguments, *source) : arguments.end();
    if (argument != arguments.end() && !written[*argument])
      count = std::max<size_t>(count, argument - arguments.begin() + 1);
  };
  for (int batch = 0; batch < most_batches; ++batch) {
    for (const Instruction& instruction : decode_from(program, frame, next)) {
      if (!is_transparent(program, instruction)) return count;
      if (instruction.operation == Instruction::Operation::move) note_read(instruction.source.base);
      if (instruction.stores()) note_read(instruction.second);
      if (instruction.destination.kind == Operand::Kind::in_register)
        written.set(*instruction.destination.base);
      if (instruction.second && instruction.loads()) written.set(*instruction.second);
      next = instruction.end;
    }
  }
  return count;
}

/// If the function jumps to an instruction that has run since its start, or to the next one, this
/// may be a later turn of a loop.
bool may_have_looped(const Program& program, Frame& frame, Address start) {
  const Address pc = frame.point().pc;
  if (pc == start) return false;
  const auto code = decode(program, frame.disassemble_function());
  return code.empty() || std::ranges::any_of(code, [&](const Instruction& one) {
           return start < one.target && one.target <= pc;
         });
}

/// GDB's `break` stops after the instructions that set up a frame pointer.
std::optional<FunctionEntryState> x86_state(const Program& program, Frame& frame,
                                            const std::string& function) {
  constexpr uint32_t push_and_set_rbp = 0xe5894855;
  Address start = frame.point().pc;
  bool has_pushed = false;
  if (!starts_at(program, function, start)) {
    has_pushed = program.read<uint32_t>(start - 4) == push_and_set_rbp;
    if (has_pushed) start -= 4;
    if (program.read<uint32_t>(start - 4) == endbr64) start -= 4;
    if (!starts_at(program, function, start) || may_have_looped(program, frame, start))
      return std::nullopt;
  }
  FunctionEntryState state{{},
                           frame.stack_pointer() + (has_pushed ? 16 : 8),
                           count_registers_in_use(program, frame, frame.point().pc),
                           false};
  for (const char* name : {"rdi", "rsi", "rdx", "rcx", "r8", "r9"})
    state.registers.emplace_back(register_value(program, name));
  return state;
}

/// Returns the instructions that have run, if they are few and none of them is a branch or a call.
std::optional<std::vector<Instruction>> arm_prologue(const Program& program, Address pc,
                                                     const std::string& function) {
  constexpr size_t longest_prologue = 32;
  std::vector<Instruction> done;
  for (; !starts_at(program, function, pc); pc -= arm::instruction_bytes) {
    const auto previous = arm::read_code(program, pc - arm::instruction_bytes, 1);
    if (previous.empty() || previous[0].flow != Instruction::Flow::next ||
        done.size() == longest_prologue)
      return std::nullopt;
    done.insert(done.begin(), previous[0]);
  }
  return done;
}

/// GDB's `break` stops after a prologue that may have moved the arguments to other registers. That
/// is replayed with a distinct mark in place of each value, to see where they are now.
std::optional<FunctionEntryState> arm_state(const Program& program, Frame& frame,
                                            const std::string& function) {
  const Address pc = frame.point().pc;
  const auto prologue = arm_prologue(program, pc, function);
  if (!prologue) return std::nullopt;
  const Convention& convention = convention_of(program);
  const auto mark_of = [](Register which) { return 0x9e3779b97f4a7c15 * (which + 1U); };
  Registers marks;
  marks[arm::sp] = mark_of(arm::sp);
  for (const Register argument : convention.arguments) marks[argument] = mark_of(argument);
  for (const Instruction& one : *prologue) marks.execute(one, convention);
  if (marks[arm::sp] == 0) return std::nullopt;

  const Address start = pc - (prologue->size() * arm::instruction_bytes);
  if (may_have_looped(program, frame, start)) return std::nullopt;
  FunctionEntryState state{{},
                           frame.stack_pointer() + (mark_of(arm::sp) - marks[arm::sp]),
                           count_registers_in_use(program, frame, start),
                           true};
  for (const Register argument : convention.arguments) {
    Register holder = 0;
    while (holder < arm::fp && marks[holder] != mark_of(argument)) ++holder;
    auto& value = state.registers.emplace_back();
    if (holder < arm::fp) value = register_value(program, fmt::format("x{}", holder));
  }
  return state;
}

}  // namespace

std::optional<FunctionEntryState> state_on_entry(const Program& program, Frame& frame,
                                                 const std::string& function) {
  const Processor processor = processor_of(program);
  if (frame.point().is_caller || processor == Processor::other) return std::nullopt;
  return (processor == Processor::arm64 ? arm_state : x86_state)(program, frame, function);
}

}  // namespace tensorpeek
