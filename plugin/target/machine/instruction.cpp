#include "plugin/target/machine/instruction.h"

#include <algorithm>

#include "plugin/target/machine/arm.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/machine/x86.h"

namespace tensorpeek {

std::vector<Instruction> decode(const Program& program, std::span<const AssemblyLine> lines) {
  std::vector<Instruction> all;
  if (processor_of(program) != Processor::arm64) {
    std::ranges::transform(lines, std::back_inserter(all), x86::parse);
    return all;
  }
  while (!lines.empty()) {
    size_t count = 1;
    while (count < lines.size() &&
           lines[count].address == lines[0].address + (count * arm::instruction_bytes))
      ++count;
    std::ranges::copy(arm::read_code(program, lines[0].address, count), std::back_inserter(all));
    lines = lines.subspan(count);
  }
  return all;
}

std::vector<Instruction> decode_from(const Program& program, Frame& frame, Address address) {
  constexpr size_t count = 8;
  if (processor_of(program) == Processor::arm64) return arm::read_code(program, address, count);
  return decode(program, frame.disassemble_from(address));
}

}  // namespace tensorpeek
