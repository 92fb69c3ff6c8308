#include "plugin/target/machine/processor.h"

namespace tensorpeek {

Processor processor_of(const Program& program) {
  auto& known = program.until_library_change().get<std::optional<Processor>>();
  if (!known) known = program.memory().processor();
  return *known;
}

Address address_mask(const Program& program) {
  return ~Address{0} >> (processor_of(program) == Processor::arm64 ? 8 : 0);
}

bool points_to_code(const Program& program, Address stored, Address code) {
  // The signature starts where addresses end, which depends on the kernel.
  constexpr int fewest_address_bits = 39;
  if (processor_of(program) != Processor::arm64) return stored == code;
  return (stored ^ code) << (64 - fewest_address_bits) == 0;
}

}  // namespace tensorpeek
