#include "plugin/target/lifetime/accesses.h"

#include <map>

#include "plugin/target/machine/registers.h"
#include "plugin/target/memory/line_cache.h"

namespace tensorpeek {
namespace {

class Tracer {
 public:
  Tracer(const Program& program, const AddressRange& stack, Address hidden_argument)
      : program_(program),
        convention_(convention_of(program)),
        lines_(program),
        frame_{stack.begin - red_zone, stack.end},
        hidden_argument_(hidden_argument) {}

  Access step(const Instruction& instruction, Registers& registers) {
    Access access{.loaded = instruction.loads() ? registers.address_of(instruction.source) : 0,
                  .stored = registers.address_of(instruction.destination)};
    if (instruction.flow == Instruction::Flow::call) {
      for (const Register argument : convention_.arguments)
        access.passed.push_back(registers[argument]);
      access.passed.push_back(registers[convention_.result_address]);
    }
    const auto results =
        registers.results_of(instruction, [&](Address address) { return word_at(address); });
    registers.apply(instruction, results, convention_);
    if (may_align(instruction) && frame_.contains(results[0])) access.aligned = results[0];

    for (size_t i = 0; instruction.stores() && i < (instruction.second ? 2U : 1U); ++i) {
      if (results[i] != 0) access.passed.push_back(results[i]);
      // `hidden_argument_` is only a guess, so a spilled copy of it is read from the frame instead.
      if (frame_.contains(access.stored))
        spilled_[access.stored + (i * instruction.stored_bytes / 2)] =
            results[i] == hidden_argument_ ? 0 : results[i];
    }
    return access;
  }

 private:
  /// Returns the word in a stack slot, which is where unoptimised code keeps pointers such as
  /// `this`.
  Address word_at(Address address) const {
    if (!frame_.contains(address)) return 0;
    const auto spilled = spilled_.find(address);
    if (spilled != spilled_.end() && spilled->second != 0) return spilled->second;
    return program_.read<Address>(address).value_or(0);
  }

  const Program& program_;
  const Convention& convention_;
  LineCache lines_;
  AddressRange frame_;
  Address hidden_argument_;
  std::map<Address, Address> spilled_;
};

}  // namespace

bool may_align(const Instruction& instruction) {
  using Operation = Instruction::Operation;
  if (instruction.operation == Operation::shift_left) return instruction.mask >= 5;
  return instruction.operation == Operation::replace_bits && (instruction.mask & 31) == 31 &&
         instruction.mask >> 32 == 0 && instruction.source.number == 0;
}

std::vector<Access> trace_accesses(const Program& program, const Code& code,
                                   const ControlFlow& flow, const AddressRange& stack,
                                   const HiddenArgument& hidden) {
  const Convention& convention = code.convention();
  const auto& instructions = code.instructions();
  std::vector<Access> accesses(instructions.size());
  std::vector<bool> seen(instructions.size());
  Tracer tracer(program, stack, hidden.address);
  // An exception handler starts with the stack and frame pointers of the function's body.
  Registers in_body;
  in_body[convention.stack_pointer] = stack.begin;
  // x86-64 code may use the frame pointer for other addresses in the frame.
  const auto is_frame_pointer = [&](Address value) {
    return convention.return_address_bytes == 0 ? stack.contains(value) : value == stack.end - 16;
  };

  const auto trace_from = [&](size_t root, const Registers& initial) {
    for (std::vector pending{std::pair(root, initial)}; !pending.empty();) {
      auto [index, registers] = pending.back();
      pending.pop_back();
      if (seen[index]) continue;
      seen[index] = true;
      accesses[index] = tracer.step(instructions[index], registers);
      Address& frame_pointer = in_body[convention.frame_pointer];
      if (frame_pointer == 0 && is_frame_pointer(registers[convention.frame_pointer]))
        frame_pointer = registers[convention.frame_pointer];
      for (const size_t next : flow.successors(index)) pending.emplace_back(next, registers);
    }
  };
  if (const auto entry = flow.index_of(code.entry())) {
    Registers at_entry;
    at_entry[convention.stack_pointer] = stack.end - convention.return_address_bytes;
    at_entry[hidden.is_result ? convention.result_address : convention.arguments[0]] =
        hidden.address;
    trace_from(*entry, at_entry);
  }
  for (size_t index = 0; index < instructions.size(); ++index) trace_from(index, in_body);
  return accesses;
}

}  // namespace tensorpeek
