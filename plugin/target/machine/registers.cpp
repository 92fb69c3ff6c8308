#include "plugin/target/machine/registers.h"

namespace tensorpeek {

Address Registers::address_of(const Operand& operand) const {
  if (operand.kind != Operand::Kind::memory) return 0;
  if (!operand.base) return operand.number;
  return values_[*operand.base] == 0 ? 0 : values_[*operand.base] + operand.number;
}

Address Registers::value_of(const Operand& operand, const WordReader& word_at) const {
  if (operand.kind == Operand::Kind::constant) return operand.number;
  if (operand.kind == Operand::Kind::in_register)
    return operand.bytes == 8 ? values_[*operand.base] : 0;
  return operand.is_indexed ? 0 : word_at(address_of(operand));
}

Address Registers::result_of(const Instruction& instruction, const WordReader& word_at) const {
  using Operation = Instruction::Operation;
  const auto& [source, destination] = std::tie(instruction.source, instruction.destination);
  if (instruction.operation == Operation::load_address) return address_of(source);
  if (destination.kind == Operand::Kind::in_register && destination.bytes < 8) return 0;
  if (instruction.operation == Operation::move) return value_of(source, word_at);
  const Address before = instruction.input ? values_[*instruction.input] : 0;
  if (instruction.operation == Operation::shift_left) return before << instruction.mask;
  if (instruction.operation == Operation::shift_right) return before >> instruction.mask;
  const Address amount = before == 0 ? 0 : value_of(source, word_at);
  if (before == 0 || (amount == 0 && source.kind != Operand::Kind::constant)) return 0;
  if (instruction.operation == Operation::add) return before + amount;
  if (instruction.operation == Operation::subtract) return before - amount;
  return instruction.operation == Operation::replace_bits ? (before & ~instruction.mask) | amount
                                                          : 0;
}

std::array<Address, 2> Registers::results_of(const Instruction& instruction,
                                             const WordReader& word_at) const {
  const Address first = result_of(instruction, word_at);
  if (!instruction.second || instruction.stored_bytes != 2 * sizeof(Address)) return {first, 0};
  if (instruction.stores()) return {first, values_[*instruction.second]};
  const Address loaded = address_of(instruction.source);
  return {first, loaded == 0 ? 0 : word_at(loaded + sizeof(Address))};
}

void Registers::apply(const Instruction& instruction, const std::array<Address, 2>& results,
                      const Convention& convention) {
  const auto advance = [&](std::optional<Register> base, uint64_t step) {
    if (base && values_[*base] != 0) values_[*base] += step;
  };
  advance((instruction.stores() ? instruction.destination : instruction.source).base,
          instruction.base_step);
  if (instruction.destination.kind == Operand::Kind::in_register)
    values_[*instruction.destination.base] = results[0];
  if (instruction.second && instruction.loads()) values_[*instruction.second] = results[1];
  if (instruction.operation == Instruction::Operation::push)
    advance(convention.stack_pointer, -sizeof(Address));
  if (instruction.operation == Instruction::Operation::pop)
    advance(convention.stack_pointer, sizeof(Address));
  for (size_t i = 0; i < register_count && instruction.flow == Instruction::Flow::call; ++i) {
    if (convention.scratch[i]) values_[i] = 0;
  }
}

}  // namespace tensorpeek
