#include "plugin/operators/detour.h"

#include "plugin/operators/agent.h"

namespace tensorpeek {
namespace {

// These follow the System V convention for x86-64.
constexpr Address red_zone = 128;
Address aligned_for_call(Address stack) { return stack / 16 * 16; }

}  // namespace

Result<Detour> Detour::begin(const Program& program) {
  Detour detour;
  for (size_t i = 0; i < saved_registers.size(); ++i) {
    const auto value = program.control().read_register(saved_registers[i]);
    if (!value)
      return fail("expected a program for x86-64, found one with no register {}",
                  saved_registers[i]);
    detour.saved_[i] = *value;
  }
  detour.stack_ = aligned_for_call(detour.saved_[1] - red_zone);
  return detour;
}

Result<Address> Detour::push(const Program& program, const std::string& text) {
  stack_ = aligned_for_call(stack_ - text.size() - 1);
  if (program.memory().write(stack_, std::as_bytes(std::span(text.c_str(), text.size() + 1))))
    return stack_;
  return fail("the thread's stack has no room at {:#x}", stack_);
}

Result<void> Detour::call(const Program& program, Address function, uint64_t first,
                          uint64_t second) const {
  const Address return_slot = stack_ - sizeof(Address);
  TRY(write_value(program, return_slot, saved_[0]));
  const std::array<std::pair<const char*, uint64_t>, 4> registers{
      {{"rdi", first}, {"rsi", second}, {"rsp", return_slot}, {"rip", function}}};
  for (const auto& [name, value] : registers) TRY(program.control().write_register(name, value));
  return {};
}

bool Detour::has_returned(const Program& program) const {
  return program.control().read_register("rsp") == stack_;
}

Result<uint64_t> Detour::returned_value(const Program& program) {
  if (const auto value = program.control().read_register("rax")) return *value;
  return fail("the debugger cannot read the register rax");
}

Result<void> Detour::end(const Program& program) const {
  for (size_t i = 0; i < saved_registers.size(); ++i)
    TRY(program.control().write_register(saved_registers[i], saved_[i]));
  return {};
}

}  // namespace tensorpeek
