#include "plugin/target/lifetime/accesses.h"

#include <array>
#include <map>

#include "plugin/target/memory/line_cache.h"

namespace tensorpeek {
namespace {

using Kind = Operand::Kind;
using Operation = Instruction::Operation;
using Registers = std::array<Address, register_count>;  // 0 stands for an unknown value

constexpr std::array argument_registers = {rdi, rsi, rdx, rcx, r8, r9};
constexpr std::array scratch_registers = {rax, rdi, rsi, rdx, rcx, r8, r9, r10, r11};

class Tracer {
 public:
  Tracer(const Program& program, const AddressRange& stack, Address first_argument)
      : program_(program),
        lines_(program),
        frame_{stack.begin - red_zone, stack.end},
        first_argument_(first_argument) {}

  Access step(const Instruction& instruction, Registers& registers) {
    Access access;
    if (instruction.flow == Instruction::Flow::call) {
      for (const Register argument : argument_registers)
        access.passed.push_back(registers[argument]);
      for (const Register scratch : scratch_registers) registers[scratch] = 0;
      return access;
    }
    if (instruction.operation != Operation::load_address)
      access.loaded = address_of(instruction.source, registers);
    const Address result = result_of(instruction, registers);
    if (instruction.destination.kind == Kind::in_register)
      registers[*instruction.destination.base] = result;
    if (instruction.operation == Operation::push && registers[rsp] != 0) registers[rsp] -= 8;
    if (instruction.operation == Operation::pop && registers[rsp] != 0) registers[rsp] += 8;

    access.stored = address_of(instruction.destination, registers);
    if (instruction.stores() && result != 0) access.passed = {result};
    // `first_argument_` is only a guess, so a spilled copy of it is read from the frame instead.
    if (frame_.contains(access.stored))
      spilled_[access.stored] = result == first_argument_ ? 0 : result;
    return access;
  }

 private:
  static Address address_of(const Operand& operand, const Registers& registers) {
    if (operand.kind != Kind::memory) return 0;
    if (!operand.base) return operand.number;
    return registers[*operand.base] == 0 ? 0 : registers[*operand.base] + operand.number;
  }

  /// Returns the word in a stack slot, which is where unoptimised code keeps pointers such as
  /// `this`.
  Address word_at(Address address) const {
    if (!frame_.contains(address)) return 0;
    const auto spilled = spilled_.find(address);
    if (spilled != spilled_.end() && spilled->second != 0) return spilled->second;
    return program_.read<Address>(address).value_or(0);
  }

  Address value_of(const Operand& operand, const Registers& registers) const {
    if (operand.kind == Kind::constant) return operand.number;
    if (operand.kind == Kind::in_register) return operand.bytes == 8 ? registers[*operand.base] : 0;
    return operand.is_indexed ? 0 : word_at(address_of(operand, registers));
  }

  Address result_of(const Instruction& instruction, const Registers& registers) const {
    const auto& [source, destination] = std::tie(instruction.source, instruction.destination);
    if (instruction.operation == Operation::load_address) return address_of(source, registers);
    if (destination.kind == Kind::in_register && destination.bytes < 8) return 0;
    if (instruction.operation == Operation::move) return value_of(source, registers);
    const Address before = destination.kind == Kind::in_register ? registers[*destination.base] : 0;
    if (before == 0 || source.kind != Kind::constant) return 0;
    if (instruction.operation == Operation::add) return before + source.number;
    if (instruction.operation == Operation::subtract) return before - source.number;
    return instruction.operation == Operation::align ? before & source.number : 0;
  }

  const Program& program_;
  LineCache lines_;
  AddressRange frame_;
  Address first_argument_;
  std::map<Address, Address> spilled_;
};

}  // namespace

std::vector<Access> trace_accesses(const Program& program, const Code& code,
                                   const ControlFlow& flow, const AddressRange& stack,
                                   Address first_argument) {
  const auto& instructions = code.instructions();
  std::vector<Access> accesses(instructions.size());
  std::vector<bool> seen(instructions.size());
  Tracer tracer(program, stack, first_argument);
  // An exception handler starts with the stack and frame pointers of the function's body.
  Registers in_body{};
  in_body[rsp] = stack.begin;

  const auto trace_from = [&](size_t root, const Registers& initial) {
    for (std::vector pending{std::pair(root, initial)}; !pending.empty();) {
      auto [index, registers] = pending.back();
      pending.pop_back();
      if (seen[index]) continue;
      seen[index] = true;
      accesses[index] = tracer.step(instructions[index], registers);
      if (registers[rbp] == stack.end - 16) in_body[rbp] = registers[rbp];
      for (const size_t next : flow.successors(index)) pending.emplace_back(next, registers);
    }
  };
  if (const auto entry = flow.index_of(code.entry())) {
    Registers at_entry{};
    at_entry[rsp] = stack.end - 8;
    at_entry[rdi] = first_argument;
    trace_from(*entry, at_entry);
  }
  for (size_t index = 0; index < instructions.size(); ++index) trace_from(index, in_body);
  return accesses;
}

}  // namespace tensorpeek
