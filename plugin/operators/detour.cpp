#include "plugin/operators/detour.h"

#include <algorithm>
#include "plugin/operators/agent.h"

namespace tensorpeek {
namespace {

// These follow the System V convention for x86-64.
constexpr Address red_zone = 128;
Address aligned_for_call(Address stack) { return stack / 16 * 16; }

// pop rsp; pop rcx; pop rdx; pop rsi; pop rdi; pop r8; pop r9; pop r10; pop r11; ret
constexpr auto restoring_code = std::to_array<uint8_t>(
    {0x5c, 0x59, 0x5a, 0x5e, 0x5f, 0x41, 0x58, 0x41, 0x59, 0x41, 0x5a, 0x41, 0x5b, 0xc3});

/// Puts that code in the padding at the end of the C library's last page of code, and returns its
/// address. It returns 0 if there is no padding, or the debugger cannot tell where that is.
Address place_restoring_code(const Program& program) {
  // The dynamic loader has its own copies of many functions, but not of this one.
  const auto functions = program.symbols().find_symbol("gnu_get_libc_version", "libc.so");
  const auto region = functions.empty() ? std::nullopt : program.memory().region_at(functions[0]);
  if (!region) return 0;
  using Padding = std::array<uint8_t, 64>;
  Padding filled{};
  std::ranges::copy(restoring_code, filled.end() - restoring_code.size());
  const Address start = region->end - sizeof filled;
  const auto found = program.read<Padding>(start);
  const bool is_placed =
      found == filled || (found == Padding{} && write_value(program, start, filled));
  return is_placed ? region->end - restoring_code.size() : 0;
}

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
  // The function has not begun, so it has nothing in its red zone yet.
  std::array<uint64_t, 9> copies{};
  std::copy(detour.saved_.begin() + 3, detour.saved_.end(), copies.begin());
  copies.back() = detour.saved_[0];
  detour.copies_ = detour.saved_[1] - sizeof copies;
  TRY(write_value(program, detour.copies_, copies));
  detour.way_back_ = place_restoring_code(program);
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
  const Address return_slot = stack_ - (3 * sizeof(Address));
  TRY(write_value(program, return_slot,
                  std::array{way_back_ != 0 ? way_back_ : saved_[0], copies_}));
  const std::array<std::pair<const char*, uint64_t>, 4> registers{
      {{"rdi", first}, {"rsi", second}, {"rsp", return_slot}, {"rip", function}}};
  for (const auto& [name, value] : registers) TRY(program.control().write_register(name, value));
  return {};
}

bool Detour::has_returned(const Program& program) const {
  return program.control().read_register("rsp") ==
         (way_back_ != 0 ? saved_[1] : stack_ - (2 * sizeof(Address)));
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
