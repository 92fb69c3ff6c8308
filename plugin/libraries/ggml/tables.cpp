#include "plugin/libraries/ggml/tables.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "formatter/array/ggml_codebooks.h"
#include "plugin/target/machine/arm.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/machine/registers.h"
#include "plugin/target/memory/read_request.h"

namespace tensorpeek {
namespace {

constexpr size_t dequantizer_bytes = 1024;

/// An address is built in steps: its page, often a block of static data in that, and its offset.
void add_addresses_in_arm_code(const Program& program, Address function, size_t size,
                               std::vector<Address>& addresses) {
  Registers registers;
  for (const Instruction& one : arm::read_code(program, function, size / arm::instruction_bytes)) {
    const Address address = registers.address_of(one.source);
    if (address >= page_size && std::ranges::count(addresses, address) == 0)
      addresses.push_back(address);
    registers.execute(one, convention_of(program));
  }
}

void add_addresses_in_x86_code(const Program& program, Address function, size_t size,
                               std::vector<Address>& addresses) {
  std::vector<uint8_t> code(size);
  // The debugger hides its breakpoints, which a direct read would see.
  if (!program.memory().read(function, std::as_writable_bytes(std::span(code)))) return;
  for (size_t at = 3; at + 4 <= code.size(); ++at) {
    int32_t displacement = 0;
    std::memcpy(&displacement, &code[at], sizeof displacement);
    // These are `lea table(%rip), %register` and `mov table(,%register,8), %register`.
    if (code[at - 2] == 0x8d && (code[at - 1] & 0xc7) == 0x05)
      addresses.push_back(function + at + 4 + displacement);
    if (code[at - 3] == 0x8b && (code[at - 1] & 0xc7) == 0xc5) addresses.push_back(displacement);
  }
}

}  // namespace

std::vector<Address> table_candidates(const Program& program, const std::string& symbol,
                                      const std::string& function, size_t code_bytes) {
  std::vector<Address> candidates = program.symbols().find_symbol(symbol, "");
  const auto add_addresses = processor_of(program) == Processor::arm64 ? add_addresses_in_arm_code
                                                                       : add_addresses_in_x86_code;
  for (const Address code : program.symbols().find_symbol(function, ""))
    add_addresses(program, code, code_bytes, candidates);
  return candidates;
}

void add_codebook(const Program& program, Descriptor& tensor) {
  struct Searched : std::set<std::string> {};
  const auto search = [&](std::string_view symbol, const std::string& function, size_t size) {
    std::vector<std::vector<int8_t>> tables;
    if (program.info().kind == ProcessInfo::Kind::none ||
        !program.until_library_change().get<Searched>().insert(function).second)
      return tables;
    for (const Address at :
         table_candidates(program, std::string(symbol), function, dequantizer_bytes)) {
      std::vector<int8_t> table(size);
      // A core file leaves out constants, which the debugger reads from the library instead.
      if (program.memory().read(at, std::as_writable_bytes(std::span(table))))
        tables.push_back(std::move(table));
    }
    return tables;
  };
  if (const auto dtype = with_codebook(*tensor.dtype, search)) {
    tensor.dtype = *dtype;
  } else {
    tensor.no_values_reason = dtype.error().message;
  }
}

}  // namespace tensorpeek
