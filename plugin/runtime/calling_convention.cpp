#include "plugin/runtime/calling_convention.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "plugin/target/lifetime/instruction.h"
#include "plugin/target/object.h"

namespace tensorpeek {
namespace {

constexpr std::array argument_registers{rdi, rsi, rdx, rcx, r8, r9};
constexpr std::array argument_register_names{"$rdi", "$rsi", "$rdx", "$rcx", "$r8", "$r9"};

/// Returns the distance from the stack pointer to the arguments on the stack, if the function has
/// just been entered. GDB's `break` stops after the instructions that set up a frame pointer.
std::optional<Address> stack_arguments_offset(const Program& program, Address pc,
                                              const std::string& function) {
  constexpr uint32_t endbr64 = 0xfa1e0ff3;
  constexpr uint32_t push_and_set_rbp = 0xe5894855;
  const auto starts_at = [&](Address address) {
    return program.symbols().symbol_at(address).name == function &&
           program.symbols().symbol_at(address - 1).name != function;
  };
  if (starts_at(pc)) return 8;
  const bool has_pushed = program.read<uint32_t>(pc - 4) == push_and_set_rbp;
  if (has_pushed) pc -= 4;
  if (program.read<uint32_t>(pc - 4) == endbr64) pc -= 4;
  return starts_at(pc) ? std::optional(has_pushed ? 16 : 8) : std::nullopt;
}

/// Whether the instruction goes on to the next, and writes no argument register that it does not
/// name.
bool is_transparent(const Instruction& instruction, std::string_view text) {
  return instruction.flow == Instruction::Flow::next &&
         (instruction.destination.kind != Operand::Kind::other || text.starts_with("endbr") ||
          instruction.operation == Instruction::Operation::push);
}

/// A register that is copied, or read through, before anything is put in it holds an argument.
size_t count_registers_in_use(Frame& frame) {
  constexpr int most_batches = 6;
  std::bitset<register_count> written;
  size_t count = 0;
  Address next = frame.point().pc;
  for (int batch = 0; batch < most_batches; ++batch) {
    for (const AssemblyLine& line : frame.disassemble_from(next)) {
      const Instruction instruction = parse_instruction(line);
      if (!is_transparent(instruction, line.text)) return count;
      const auto source = instruction.source.base;
      const auto* argument = std::ranges::find(argument_registers, source.value_or(rax));
      if (instruction.operation == Instruction::Operation::move &&
          argument != argument_registers.end() && !written[*argument])
        count = std::max<size_t>(count, argument - argument_registers.begin() + 1);
      if (instruction.destination.kind == Operand::Kind::in_register)
        written.set(*instruction.destination.base);
      next = instruction.end;
    }
  }
  return count;
}

}  // namespace

std::optional<FunctionEntryState> state_on_entry(const Program& program, Frame& frame,
                                                 const std::string& function) {
  const auto offset = stack_arguments_offset(program, frame.point().pc, function);
  if (!offset || frame.point().is_caller) return std::nullopt;
  std::vector<uint64_t> registers;
  for (const char* name : argument_register_names) {
    const auto bits = program.evaluate(name, false).and_then([&](const Value& value) {
      return Object(program, value).read<uint64_t>();
    });
    if (!bits) return std::nullopt;  // This is another processor.
    registers.push_back(*bits);
  }
  return FunctionEntryState{registers, frame.stack_pointer() + *offset,
                            count_registers_in_use(frame)};
}

}  // namespace tensorpeek
